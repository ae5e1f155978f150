bloomlab_component(filters)
bloomlab_precompile(bloomlab_filters)
bloomlab_headers(filters bloom/layouts/*.h internal/bit_array.h internal/core.h
  bloom/kernels/one_key-inl.h bloom/kernels/probes-inl.h bloom/kernels/*_layout-inl.h)
target_link_libraries(bloomlab_filters PUBLIC bloomlab::hashing Threads::Threads)
