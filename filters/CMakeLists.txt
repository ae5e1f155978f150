bloomlab_component(filters)
bloomlab_precompile(bloomlab_filters)
bloomlab_headers(filters bloom/layouts/*.h bloom/kernels/*.h internal/bit_array.h)
target_link_libraries(bloomlab_filters PUBLIC bloomlab::hashing Threads::Threads)
