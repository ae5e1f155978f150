# Run at every build: copies IN to OUT with the commit of SOURCE_DIR filled in,
# and leaves OUT untouched if that changes nothing.
cmake_minimum_required(VERSION 4.4)

set(commit unknown)
if(EXISTS "${SOURCE_DIR}/.git")
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
                  WORKING_DIRECTORY "${SOURCE_DIR}" RESULT_VARIABLE failure
                  OUTPUT_VARIABLE described OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT failure)
    set(commit "${described}")
  endif()
endif()
file(READ "${IN}" text)
string(REPLACE "<commit>" "${commit}" text "${text}")
file(CONFIGURE OUTPUT "${OUT}" CONTENT "@text@" @ONLY)
