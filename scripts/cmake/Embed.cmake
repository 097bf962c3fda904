# embed_files(TARGET FUNCTION [BY_PATH] FILE...) adds `std::map<std::string_view, std::string_view> halotone::FUNCTION()`
# to TARGET. It gives each file's bytes by its name without the extension, or else by its path from the root.
function(embed_files target function)
  cmake_parse_arguments(embed BY_PATH "" "" ${ARGN})
  set(assembly "")
  set(declarations "")
  set(entries "")
  foreach(path IN LISTS embed_UNPARSED_ARGUMENTS)
    cmake_path(GET path STEM name)
    if(embed_BY_PATH)
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
    endif()
    string(MAKE_C_IDENTIFIER "${function}_${name}" symbol)
    string(APPEND assembly "${symbol}: .incbin \"${path}\"\n${symbol}_end:\n")
    string(APPEND declarations "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "{\"${name}\", {${symbol}, ${symbol}_end}},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <map>
#include <string_view>
asm(R"(.pushsection .rodata
@assembly@.popsection)");
@declarations@
namespace halotone {
std::map<std::string_view, std::string_view> @function@() { return {@entries@}; }
}
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${embed_UNPARSED_ARGUMENTS}" SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()

# embed_assets(TARGET FOLDER...) does so for each of those folders of assets/, as embedded_FOLDER().
function(embed_assets target)
  foreach(folder IN LISTS ARGN)
    file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/${folder}/[^.]*)
    embed_files(${target} embedded_${folder} ${files})
  endforeach()
endfunction()
