# What every folder's target has in common.

# Includes read "bloomlab/filters/filter.h" in the tree as they do once installed.
set(BLOOMLAB_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${BLOOMLAB_INCLUDE_DIR}/bloomlab")
foreach(folder hashing filters bench experiments tests)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}"
       "${BLOOMLAB_INCLUDE_DIR}/bloomlab/${folder}" SYMBOLIC)
endforeach()

function(bloomlab_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra
                         $<$<BOOL:${BLOOMLAB_WERROR}>:-Werror>)
  # GCC 12 sees overlapping copies in "text" + std::string where there are none.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# Makes bloomlab::<name> from the sources in the current folder, and those that
# match any further arguments.
function(bloomlab_component name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc ${ARGN})
  add_library(bloomlab_${name} STATIC ${sources})
  add_library(bloomlab::${name} ALIAS bloomlab_${name})
  set_target_properties(bloomlab_${name} PROPERTIES
                        EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(bloomlab_${name} PUBLIC cxx_std_20)
  target_include_directories(bloomlab_${name} PUBLIC
                             "$<BUILD_INTERFACE:${BLOOMLAB_INCLUDE_DIR}>")
  # Fused multiply-adds would let sizes and theory differ between platforms.
  target_compile_options(bloomlab_${name} PRIVATE -ffp-contract=off)
  # An enclosing project without a build type would get unoptimised kernels.
  target_compile_options(bloomlab_${name} PRIVATE $<$<CONFIG:>:-O3>)
  bloomlab_warnings(bloomlab_${name})
endfunction()
