# find_package(Byname) gives the static library as Byname::byname.

if(NOT TARGET Byname::byname)
    get_filename_component(_byname_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
    add_library(Byname::byname STATIC IMPORTED)
    set_target_properties(Byname::byname PROPERTIES
        IMPORTED_LOCATION "${_byname_prefix}/lib/libbyname.a"
        INTERFACE_INCLUDE_DIRECTORIES "${_byname_prefix}/include"
        INTERFACE_LINK_OPTIONS "LINKER:--gc-sections")
    target_link_libraries(Byname::byname INTERFACE @SYSTEM_LIBRARIES@)
    unset(_byname_prefix)
endif()
