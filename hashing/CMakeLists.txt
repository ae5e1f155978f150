bloomlab_component(hashing)
target_include_directories(bloomlab_hashing SYSTEM PUBLIC "$<BUILD_INTERFACE:${XXHASH_INCLUDE_DIR}>")
target_link_libraries(bloomlab_hashing PUBLIC
  hwy::hwy absl::hash absl::status absl::statusor absl::str_format absl::strings)
