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
