#
# include() this file anywhere in your project. Every target of the project then
# gets the options that its compiler knows, after the project's own. For single
# targets, set WARNBUDGET_TARGETS_ONLY to ON first and call
# warnbudget_suppress(<target>...).
#
# A suppression limited to some paths needs clang 20 or later. With any other
# compiler its warnings still print, and are no error anywhere.

cmake_policy(VERSION 3.19...4.0)

# warnbudget reads this record to tell our options from the project's own.
get_property(_warnbudget_record GLOBAL PROPERTY _warnbudget_@ID@_record)
string(MD5 _warnbudget_name "${CMAKE_CURRENT_LIST_FILE}")
set(_warnbudget_name "${CMAKE_BINARY_DIR}/warnbudget/${_warnbudget_name}.applied")
if(NOT _warnbudget_name IN_LIST _warnbudget_record)
  set_property(GLOBAL APPEND PROPERTY _warnbudget_@ID@_record "${_warnbudget_name}")
  file(WRITE "${_warnbudget_name}" "#define file ${CMAKE_CURRENT_LIST_FILE}\n#define id @ID@\n")
endif()

function(_warnbudget_note_@ID@ name value)
  get_property(records GLOBAL PROPERTY _warnbudget_@ID@_record)
  foreach(record IN LISTS records)
    file(APPEND "${record}" "#define ${name} ${value}\n")
  endforeach()
endfunction()

function(_warnbudget_list_@ID@)
@STEPS@  set(options "${options}" PARENT_SCOPE)
  set(mappings "${mappings}" PARENT_SCOPE)
endfunction()

# Whether ${compiler} takes this option without complaint. gcc complains of -Wformat-security alone.
function(_warnbudget_accepts option result)
  string(MD5 key "${compiler} ${version} ${lang} ${option}")
  if(NOT DEFINED CACHE{_warnbudget_${key}})
    file(WRITE "${CMAKE_BINARY_DIR}/warnbudget/probe.c" "")
    execute_process(
      COMMAND ${compiler} -Wformat "${option}" -E "${CMAKE_BINARY_DIR}/warnbudget/probe.c"
      RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaints)
    string(FIND "${complaints}" "${option}" mentioned)
    if(NOT failed AND mentioned EQUAL -1)
      set(_warnbudget_${key} TRUE CACHE INTERNAL "")
    else()
      set(_warnbudget_${key} FALSE CACHE INTERNAL "")
    endif()
  endif()
  set(${result} "${_warnbudget_${key}}" PARENT_SCOPE)
endfunction()

function(_warnbudget_knows name result)
  if(family STREQUAL "gcc")
    _warnbudget_accepts("-W${name}" known)  # gcc takes any -Wno-x.
  else()
    _warnbudget_accepts("-Wno-${name}" known)
  endif()
  set(${result} "${known}" PARENT_SCOPE)
endfunction()

function(_warnbudget_option wanted_family name)
  if(family MATCHES "${wanted_family}")
    _warnbudget_knows("${name}" known)
    if(known)
      set(options ${options} ${ARGN} PARENT_SCOPE)
    endif()
  endif()
endfunction()

function(_warnbudget_section name fallback text)
  _warnbudget_knows("${name}" known)
  if(known AND has_mappings)
    set(mappings "${mappings}${text}" PARENT_SCOPE)
  elseif(known AND fallback)
    message(STATUS "warnbudget: the ${lang} compiler cannot silence -W${name} by path; using ${fallback}")
    set(options ${options} "${fallback}" PARENT_SCOPE)
  endif()
endfunction()

# Adds one language's options to the interface target, once.
function(_warnbudget_probe_@ID@ lang directory)
  get_directory_property(vendor DIRECTORY "${directory}" DEFINITION CMAKE_${lang}_COMPILER_ID)
  get_property(probed GLOBAL PROPERTY _warnbudget_@ID@_${lang})
  if(probed OR NOT vendor MATCHES "Clang|IntelLLVM|^GNU$")
    return()
  endif()
  set_property(GLOBAL PROPERTY _warnbudget_@ID@_${lang} TRUE)
  get_directory_property(compiler DIRECTORY "${directory}" DEFINITION CMAKE_${lang}_COMPILER)
  get_directory_property(first_argument DIRECTORY "${directory}" DEFINITION CMAKE_${lang}_COMPILER_ARG1)
  separate_arguments(first_argument)
  list(APPEND compiler ${first_argument})
  # CMake keeps the version of the first configure, but an upgrade can put another clang behind hipcc.
  execute_process(COMMAND ${compiler} --version OUTPUT_VARIABLE version ERROR_QUIET)
  set(family clang)
  if(vendor STREQUAL "GNU")
    set(family gcc)
  endif()
  set(options "")
  set(mappings "")
  _warnbudget_list_@ID@()
  list(JOIN options " " group)
  _warnbudget_note_@ID@(options_${lang} "${group}")
  # CMake drops a repeated option, even one that -Wall has undone since, but keeps a SHELL: group.
  if(options)
    set_property(TARGET warnbudget::@ID@ APPEND PROPERTY
      INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:${lang}>:SHELL:${group}>")
    list(TRANSFORM options REPLACE "^(.+)$" "$<$<COMPILE_LANGUAGE:${lang}>:\\1>")
    set_property(GLOBAL APPEND PROPERTY _warnbudget_@ID@_for_sources ${options})
  endif()
  # Neither ninja nor ccache sees an edit to a mapping file, so its name changes with its content.
  if(NOT mappings STREQUAL "")
    string(MD5 digest "${mappings}")
    set(path "${CMAKE_BINARY_DIR}/warnbudget/mappings-${digest}.txt")
    if(NOT EXISTS "${path}")
      file(WRITE "${path}" "# @MARK@.\n${mappings}")
    endif()
    set_property(TARGET warnbudget::@ID@ APPEND PROPERTY
      INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:${lang}>:--warning-suppression-mappings=${path}>")
  endif()
endfunction()

function(_warnbudget_target_@ID@ target)
  get_target_property(type "${target}" TYPE)
  get_target_property(is_done "${target}" _warnbudget_@ID@)
  if(is_done OR NOT type MATCHES "EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY")
    return()
  endif()
  set_property(TARGET "${target}" PROPERTY _warnbudget_@ID@ TRUE)
  _warnbudget_note_@ID@(target "${target}")
  if(NOT TARGET warnbudget::@ID@)
    add_library(warnbudget::@ID@ INTERFACE IMPORTED GLOBAL)
  endif()
  get_target_property(directory "${target}" SOURCE_DIR)
  foreach(lang C CXX HIP CUDA OBJC OBJCXX)
    _warnbudget_probe_@ID@(${lang} "${directory}")
  endforeach()
  # The options of the last library come after the target's own and those of its other libraries.
  set_property(TARGET "${target}" APPEND PROPERTY LINK_LIBRARIES warnbudget::@ID@)
  # Only a source's own options come later still.
  get_property(options GLOBAL PROPERTY _warnbudget_@ID@_for_sources)
  get_property(sources TARGET "${target}" PROPERTY SOURCES)
  list(FILTER sources EXCLUDE REGEX "[<>]")
  foreach(source IN LISTS sources)
    get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${directory}")
    get_source_file_property(own_options "${source}" TARGET_DIRECTORY "${target}" COMPILE_OPTIONS)
    get_source_file_property(own_flags "${source}" TARGET_DIRECTORY "${target}" COMPILE_FLAGS)
    if(own_options OR own_flags)
      set_property(SOURCE "${source}" TARGET_DIRECTORY "${target}" APPEND PROPERTY COMPILE_OPTIONS ${options})
      _warnbudget_note_@ID@(source "${source}")
    endif()
  endforeach()
endfunction()

function(_warnbudget_directory_@ID@ directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    _warnbudget_target_@ID@("${target}")
  endforeach()
  get_directory_property(subdirectories DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    _warnbudget_directory_@ID@("${subdirectory}")
  endforeach()
endfunction()

function(warnbudget_suppress)
  foreach(target IN LISTS ARGN)
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL _warnbudget_target_@ID@ [[${target}]])")
  endforeach()
endfunction()

# The project is the nearest one that also holds this file. So the include() may stand in a subdirectory,
# and a project that another one builds with add_subdirectory() keeps its options to itself.
function(_warnbudget_project_@ID@ directory file)
  get_directory_property(parent DIRECTORY "${directory}" PARENT_DIRECTORY)
  get_directory_property(top DIRECTORY "${directory}" DEFINITION PROJECT_SOURCE_DIR)
  string(FIND "${file}" "${directory}/" position)
  if(parent AND NOT (top STREQUAL directory AND position EQUAL 0))
    _warnbudget_project_@ID@("${parent}" "${file}")
  else()
    _warnbudget_directory_@ID@("${directory}")
  endif()
endfunction()

if(NOT WARNBUDGET_TARGETS_ONLY)
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
    CALL _warnbudget_project_@ID@ [[${CMAKE_CURRENT_SOURCE_DIR}]] [[${CMAKE_CURRENT_LIST_FILE}]])")
endif()
