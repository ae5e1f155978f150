bloomlab_component(hashing)
bloomlab_precompile(bloomlab_hashing)
bloomlab_headers(hashing families/*.h internal/aes_round-inl.h internal/bytes.h
  internal/draws.h internal/family.h internal/flags_namespace.h internal/la*-inl.h
  internal/modulus-inl.h internal/primes.h internal/remix-inl.h internal/simd.h
  internal/string_blocks-inl.h)
target_link_libraries(bloomlab_hashing PUBLIC
  hwy::hwy absl::hash absl::status absl::statusor absl::str_format absl::strings)
