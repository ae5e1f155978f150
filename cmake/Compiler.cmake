# Refuses a compiler that is too old, here and in projects that find the
# installed library.

set(BLOOMLAB_LEAST_GCC 16 CACHE STRING "Lower only to try a cross compiler")
mark_as_advanced(BLOOMLAB_LEAST_GCC)

block()
  set(least_GNU ${BLOOMLAB_LEAST_GCC})
  set(least_Clang 22)
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${least_${CMAKE_CXX_COMPILER_ID}}")
    message(FATAL_ERROR
      "bloomlab needs GCC ${least_GNU} or Clang ${least_Clang}, or later; "
      "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}.\n"
      "Name a newer compiler in CXX and configure with --fresh, or run ./lab with "
      "micromamba, mamba or conda on PATH, which installs one.")
  endif()
endblock()
