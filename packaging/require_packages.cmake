# pip cannot install what the build needs, so this names all that is missing before anything fails obscurely.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/debian-packages.txt packages)
set(missing)
foreach(package ${packages})
  execute_process(COMMAND dpkg-query --show "--showformat=\${db:Status-Status}" ${package}
                  OUTPUT_VARIABLE status ERROR_QUIET)
  if(NOT status STREQUAL installed)
    string(APPEND missing " ${package}")
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "Building ppc needs Debian 12 packages that are missing. Install them with:\n"
                      "  sudo apt-get install${missing}\n")
endif()
