# Ties the bloomlab command to the Python package (see experiments/run/python.h).

if(SKBUILD)
  # The wheel holds the program inside the package, whose launcher starts it.
  set(python python3)
  set(sources "")
  set_target_properties(bloomlab PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS bloomlab RUNTIME DESTINATION bloomlab/bin COMPONENT wheel)
else()
  find_program(BLOOMLAB_PYTHON python3 REQUIRED DOC "The Python that draws reports")
  set(python "${BLOOMLAB_PYTHON}")
  set(sources "${PROJECT_SOURCE_DIR}/analysis")
endif()

set_property(SOURCE run/python.cc PROPERTY COMPILE_DEFINITIONS
             "BLOOMLAB_PYTHON_PATH=\"${python}\"" "BLOOMLAB_PYTHON_SOURCES=\"${sources}\"")
