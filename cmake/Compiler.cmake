# Refuses a compiler that is too old, here and in projects that find the
# installed library.

block()
  set(least_GNU 16)
  set(least_Clang 22)
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${least_${CMAKE_CXX_COMPILER_ID}}")
    message(FATAL_ERROR
      "bloomlab needs GCC ${least_GNU} or Clang ${least_Clang}, or later; "
      "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}.\n"
      "Name a newer compiler in CXX and configure with --fresh, or run ./lab with "
      "micromamba, mamba or conda on PATH, which installs one.")
  endif()
endblock()
