bloomlab_component(hashing)
bloomlab_precompile(bloomlab_hashing)
bloomlab_headers(hashing families/*.h internal/*.h)
target_link_libraries(bloomlab_hashing PUBLIC
  hwy::hwy absl::hash absl::status absl::statusor absl::str_format absl::strings)
