# A user's project, which tests/cli/test_install.py builds outside the checkout.
cmake_minimum_required(VERSION 4.4)
project(blocklist LANGUAGES CXX)

if(BLOOMLAB_URL)
  include(FetchContent)
  FetchContent_Declare(bloomlab GIT_REPOSITORY "${BLOOMLAB_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(bloomlab)
else()
  find_package(bloomlab 0.1 REQUIRED)
endif()

add_executable(blocklist blocklist.cc)
target_link_libraries(blocklist PRIVATE bloomlab::filters)

# Uses the header-only filter, which needs the kernels' headers too.
add_executable(typed typed.cc)
target_link_libraries(typed PRIVATE bloomlab::filters)

# The same under flags that a user may choose, and after the user's own xxHash.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
foreach(flags IN LISTS FLAG_SETS)
  string(MAKE_C_IDENTIFIER "object_keys${flags}" name)
  separate_arguments(flags)
  add_executable(${name} object_keys.cc)
  target_compile_options(${name} PRIVATE -O3 ${flags})
  target_include_directories(${name} SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
  target_link_libraries(${name} PRIVATE bloomlab::filters)
endforeach()

foreach(flags IN LISTS UNOPTIMISED_FLAG_SETS)
  string(MAKE_C_IDENTIFIER "symbols${flags}" name)
  add_library(${name} STATIC typed.cc)
  target_compile_options(${name} PRIVATE -O0 ${flags})
  target_link_libraries(${name} PRIVATE bloomlab::filters)
endforeach()
