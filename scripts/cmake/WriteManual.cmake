# Fills in `template` as `manual`, with the help that `program` prints.

set(commands "")
foreach(command "" render bench palette list)
  execute_process(COMMAND ${program} ${command} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "-" "\\-" help "${help}")
  string(APPEND commands ".SS halotone ${command}\n.nf\n${help}.fi\n")
endforeach()
configure_file(${template} ${manual} @ONLY)
