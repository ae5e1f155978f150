include(GoogleTest)

# One test program for the sources in tests/<folder>.
function(bloomlab_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(sources)
    add_executable(${folder}_test ${sources})
    target_link_libraries(${folder}_test PRIVATE bloomlab::${folder} GTest::gtest_main)
    bloomlab_warnings(${folder}_test)
    gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${folder})
  endif()
endfunction()

bloomlab_tests(hashing)
bloomlab_tests(filters)
if(BLOOMLAB_TOOLS)
  bloomlab_tests(bench)
  bloomlab_tests(experiments)
endif()
