# Finds every required dependency, and names all that are missing at once.

set(missing "")

# A target that an enclosing project has made already is used as it is.
macro(bloomlab_find package target debian_package)
  if(NOT TARGET ${target})
    find_package(${package} ${ARGN} QUIET GLOBAL)
  endif()
  if(NOT TARGET ${target})
    list(APPEND missing ${debian_package})
  endif()
endmacro()

macro(bloomlab_find_header variable header debian_package)
  find_path(${variable} ${header})
  if(NOT ${variable})
    list(APPEND missing ${debian_package})
  endif()
endmacro()

find_package(Threads REQUIRED)
bloomlab_find(hwy hwy::hwy libhwy-dev CONFIG)
bloomlab_find(absl absl::statusor libabsl-dev CONFIG)
bloomlab_find_header(XXHASH_INCLUDE_DIR xxhash.h libxxhash-dev)
if(BLOOMLAB_TOOLS)
  bloomlab_find(benchmark benchmark::benchmark libbenchmark-dev CONFIG)
  bloomlab_find_header(BOOST_INCLUDE_DIR boost/math/distributions.hpp libboost-dev)
  bloomlab_find(CLI11 CLI11::CLI11 libcli11-dev CONFIG)
  bloomlab_find(tomlplusplus tomlplusplus::tomlplusplus libtomlplusplus-dev CONFIG)
  bloomlab_find(nlohmann_json nlohmann_json::nlohmann_json nlohmann-json3-dev CONFIG)
  bloomlab_find(ZLIB ZLIB::ZLIB zlib1g-dev)
endif()
if(BLOOMLAB_TESTS)
  bloomlab_find(GTest GTest::gtest_main libgtest-dev CONFIG)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR
    "bloomlab lacks some dependencies. On Debian or Ubuntu, run:\n"
    "  sudo apt-get install ${missing}\n"
    "Or add their prefix, such as a conda environment made from environment.yml, "
    "to CMAKE_PREFIX_PATH.")
endif()
