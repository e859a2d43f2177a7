# add_room(NAME [USES room...] [PUBLIC library...] [PRIVATE library...])
#
# Makes src/NAME a library. Its include folder holds one link, to src/NAME, so an #include of a
# room that it does not use fails to compile.
function(add_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" "USES;PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

  set(door ${PROJECT_BINARY_DIR}/rooms/src/${name})
  file(MAKE_DIRECTORY ${door})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${name} ${door}/${name} SYMBOLIC)

  list(TRANSFORM room_USES PREPEND serac_)
  add_library(serac_${name} STATIC ${sources})
  target_include_directories(serac_${name} PUBLIC ${door})
  target_link_libraries(serac_${name} PUBLIC ${room_USES} ${room_PUBLIC} PRIVATE ${room_PRIVATE})
endfunction()
