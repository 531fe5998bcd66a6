# Runs COMMAND, which must succeed and start its output with the "// Prints:" lines of the file SOURCE.
# CTest's own match on the output would ignore the exit status.

file(READ "${SOURCE}" text)
set(expected "")
while(text MATCHES "\n// Prints: ([^\n]*)(.*)")
  string(APPEND expected "${CMAKE_MATCH_1}\n")
  set(text "${CMAKE_MATCH_2}")
endwhile()
if(expected STREQUAL "")
  message(FATAL_ERROR "${SOURCE} has no \"// Prints:\" line")
endif()

execute_process(COMMAND ${COMMAND} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
string(FIND "${output}" "${expected}" at)
if(NOT at EQUAL 0)
  message(FATAL_ERROR "The output should start with: ${expected}")
endif()
