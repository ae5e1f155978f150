bloomlab_component(bench EXCEPT ^peers/modules/)
bloomlab_precompile(bloomlab_bench)
target_link_libraries(bloomlab_bench PUBLIC
  bloomlab::filters benchmark::benchmark nlohmann_json::nlohmann_json ZLIB::ZLIB ${CMAKE_DL_LIBS})

# What a manifest says of the build.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" flags)
set(build_info "${CMAKE_CURRENT_BINARY_DIR}/build_info.cc")
configure_file(build_info.cc.in "${build_info}.in" @ONLY)
add_custom_target(bloomlab_build_info BYPRODUCTS "${build_info}" VERBATIM
  COMMENT "Reading the commit"
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DIN=${build_info}.in"
          "-DOUT=${build_info}" -P "${PROJECT_SOURCE_DIR}/cmake/WriteBuildInfo.cmake")
target_sources(bloomlab_bench PRIVATE "${build_info}")

option(BLOOMLAB_PEERS "Build the peers that `bloomlab bench peers` times" ON)
add_custom_target(peers)
if(BLOOMLAB_PEERS AND NOT CMAKE_CROSSCOMPILING AND EXISTS /proc/cpuinfo)
  add_subdirectory(peers/modules)
endif()
