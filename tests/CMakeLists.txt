include(GoogleTest)

# One test program for the sources in tests/<folder>.
function(bloomlab_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(sources)
    add_executable(${folder}_test ${sources})
    target_link_libraries(${folder}_test PRIVATE bloomlab::${folder} GTest::gtest_main)
    bloomlab_options(${folder}_test)
    bloomlab_precompile(${folder}_test <gtest/gtest.h>)
    gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${folder})
  endif()
endfunction()

bloomlab_tests(hashing)
bloomlab_tests(filters)
if(BLOOMLAB_TOOLS)
  bloomlab_tests(bench)
  bloomlab_tests(experiments)

  # The command, with one more filter type.
  add_executable(bloomlab_with_type filter_type/sorted_prefixes.cc)
  target_link_libraries(bloomlab_with_type PRIVATE bloomlab_cli)
  bloomlab_options(bloomlab_with_type)

  # Built on request only: it needs Boost 1.90, and is no test.
  add_executable(sweep_speed EXCLUDE_FROM_ALL speed/sweep_speed.cc)
  bloomlab_options(sweep_speed)
  target_compile_options(sweep_speed PRIVATE -march=native)
  target_link_libraries(sweep_speed PRIVATE bloomlab::experiments)
endif()

find_package(Parquet CONFIG QUIET)
if(Parquet_FOUND)
  add_executable(arrow_test arrow/arrow_test.cc)
  target_link_libraries(arrow_test PRIVATE bloomlab::filters Parquet::parquet_shared GTest::gtest_main)
  gtest_discover_tests(arrow_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS filters)
endif()
