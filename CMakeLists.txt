cmake_minimum_required(VERSION 3.25)
project(bloomlab VERSION 0.1.0 LANGUAGES CXX)

option(BLOOMLAB_TOOLS "Build the bloomlab command" ${PROJECT_IS_TOP_LEVEL})
option(BLOOMLAB_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BLOOMLAB_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/Components.cmake)

add_subdirectory(hashing)
add_subdirectory(filters)
if(BLOOMLAB_TOOLS)
  add_subdirectory(bench)
  add_subdirectory(experiments)
endif()
if(BLOOMLAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
