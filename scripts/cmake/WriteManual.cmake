# Fills in `template` as `manual`, with the help that `program` prints.

string(REPEAT " " 20 deep_indent)
set(commands "")
foreach(command "" render bench "kernel new" "kernel check" palette list)
  separate_arguments(words UNIX_COMMAND "${command}")
  execute_process(COMMAND ${program} ${words} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  # Each row of the help's two columns becomes a tagged paragraph, which man fits to the terminal.
  string(REGEX REPLACE " *\n${deep_indent} *" "  " help "${help}")
  string(REGEX REPLACE ", *-" ", -" help "${help}")
  string(REGEX REPLACE "\n +([^ \n]+( [^ \n]+)*)  +" "\n.TP\n.B \\1\n\\\\&" help "${help}")
  string(REGEX REPLACE "\n([A-Za-z]+:)" "\n.PP\n\\1" help "${help}")
  string(REGEX REPLACE "\n+" "\n" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  string(APPEND commands ".SS halotone ${command}\n${help}")
endforeach()
configure_file(${template} ${manual} @ONLY)
