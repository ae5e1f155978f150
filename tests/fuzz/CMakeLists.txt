# cmake --preset fuzz && cmake --build --preset fuzz
# build-fuzz/tests/fuzz/parquet_fuzzer -max_total_time=120

foreach(name filter_file parquet numbers)
  add_executable(${name}_fuzzer ${name}_fuzzer.cc)
  target_link_libraries(${name}_fuzzer PRIVATE bloomlab::filters)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  bloomlab_options(${name}_fuzzer)
endforeach()
# Spares the fuzzers the rest of the tools and their dependencies.
target_sources(numbers_fuzzer PRIVATE "${PROJECT_SOURCE_DIR}/experiments/text/numbers.cc")
