bloomlab_component(filters)
target_link_libraries(bloomlab_filters PUBLIC bloomlab::hashing Threads::Threads)
