# What every folder's target has in common.

# Includes read "bloomlab/filters/filter.h" in the tree as they do once installed.
set(BLOOMLAB_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${BLOOMLAB_INCLUDE_DIR}/bloomlab")
foreach(folder hashing filters bench experiments tests)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}"
       "${BLOOMLAB_INCLUDE_DIR}/bloomlab/${folder}" SYMBOLIC)
endforeach()

# The Highway targets left out: those that would add only compile time, and those
# with scalable vectors, which lack operators. Debian's Highway 1.0.3 has no names
# for the two given as bits: everything above AVX3_DL, and NEON_BF16.
set(BLOOMLAB_DISABLED_TARGETS
    "(0x7f|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|0x4000000|HWY_RVV)")

# The flags of all our own code, none of which reach a user's.
function(bloomlab_options target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
  target_compile_definitions(${target} PRIVATE "HWY_DISABLED_TARGETS=${BLOOMLAB_DISABLED_TARGETS}")
  target_compile_options(${target} PRIVATE
    -Wall -Wextra $<$<BOOL:${BLOOMLAB_WERROR}>:-Werror>
    # Fused multiply-adds would let sizes and theory differ between platforms.
    -ffp-contract=off
    # An enclosing project without a build type would get unoptimised kernels.
    $<$<CONFIG:>:-O3>)
  # Debian's Abseil includes <ciso646>, which has a #warning.
  if(absl_VERSION VERSION_LESS 20250000)
    target_compile_options(${target} PRIVATE -Wno-cpp)
  endif()
endfunction()

# Parsing these takes most of the time of a typical file.
function(bloomlab_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <cmath> <filesystem> <fstream> <functional> <iostream> <map> <ranges> <set>
    <thread> <absl/status/statusor.h> <absl/strings/str_format.h> <absl/strings/str_join.h> ${ARGN})
endfunction()

# Makes bloomlab::<name> from the sources in and below the current folder, except
# those whose path matches the regular expression EXCEPT.
function(bloomlab_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" EXCEPT "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cc)
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCEPT}")
  endif()
  add_library(bloomlab_${name} STATIC ${sources})
  add_library(bloomlab::${name} ALIAS bloomlab_${name})
  set_target_properties(bloomlab_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(bloomlab_${name} PUBLIC cxx_std_23)
  target_include_directories(bloomlab_${name} PUBLIC
                             "$<BUILD_INTERFACE:${BLOOMLAB_INCLUDE_DIR}>")
  bloomlab_options(bloomlab_${name})
endfunction()

# Installs the folder's public headers, and the internal ones that match the
# arguments because a public header includes them.
function(bloomlab_headers name)
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.h ${ARGN})
  list(TRANSFORM headers PREPEND "${BLOOMLAB_INCLUDE_DIR}/bloomlab/${name}/")
  target_sources(bloomlab_${name} PUBLIC
                 FILE_SET HEADERS BASE_DIRS "${BLOOMLAB_INCLUDE_DIR}" FILES ${headers})
endfunction()
