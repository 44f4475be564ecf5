# What `cmake --install` puts where (docs/install.md). No file names the prefix, so the installed
# tree can be moved.
include(GNUInstallDirs)
foreach(folder BINDIR LIBDIR INCLUDEDIR)
  if(IS_ABSOLUTE ${CMAKE_INSTALL_${folder}})
    message(FATAL_ERROR "CMAKE_INSTALL_${folder} must be relative to the prefix")
  endif()
endforeach()

# Appends to `modules` every loadable module that is defined in a folder or below it.
function(find_modules folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL MODULE_LIBRARY AND target MATCHES ^groundwork-)
      list(APPEND modules ${target})
    endif()
  endforeach()
  get_directory_property(below DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(inner ${below})
    find_modules(${inner})
  endforeach()
  set(modules ${modules} PARENT_SCOPE)
endfunction()

# The programs and modules stay side by side in a folder of their own, and bin/ gets a link.
set(modules "")
find_modules(${PROJECT_SOURCE_DIR})
set(private ${CMAKE_INSTALL_LIBDIR}/groundwork)
install(TARGETS groundwork groundwork-rank ${modules}
        RUNTIME DESTINATION ${private} LIBRARY DESTINATION ${private})
file(RELATIVE_PATH program /${CMAKE_INSTALL_BINDIR} /${private}/groundwork)
install(CODE "
  set(link \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/groundwork\")
  get_filename_component(folder \"\${link}\" DIRECTORY)
  file(MAKE_DIRECTORY \"\${folder}\")
  file(CREATE_LINK \"${program}\" \"\${link}\" SYMBOLIC)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES
       \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/groundwork\")")

install(TARGETS libgroundwork)
install(FILES library/groundwork.h TYPE INCLUDE)
file(RELATIVE_PATH prefix_from_here /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
string(REGEX REPLACE /$ "" prefix_from_here ${prefix_from_here})
configure_file(library/groundwork.pc.in groundwork.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/groundwork.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program describes itself.
add_custom_command(OUTPUT groundwork.1 job.schema.json DEPENDS groundwork VERBATIM
                   COMMAND groundwork help --man > groundwork.1
                   COMMAND groundwork help --schema > job.schema.json)
add_custom_target(descriptions ALL DEPENDS groundwork.1 job.schema.json)
add_custom_target(installable)
add_dependencies(installable descriptions groundwork-rank libgroundwork ${modules})

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES ${PROJECT_BINARY_DIR}/groundwork.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/job.schema.json DESTINATION ${data}/groundwork)
install(DIRECTORY jobs DESTINATION ${data}/groundwork)
install(FILES deploy/completion/groundwork.bash DESTINATION ${data}/bash-completion/completions
        RENAME groundwork)
install(FILES deploy/completion/_groundwork DESTINATION ${data}/zsh/site-functions)
install(FILES deploy/completion/groundwork.fish DESTINATION ${data}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY library/example/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
