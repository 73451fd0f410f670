//! The one description of each operation and record.
//!
//! Each macro also writes its declarations into a custom section of the module. From that section,
//! `js/scripts/bindings.js` generates the TypeScript side.

/// Defines functions, and exports each to JavaScript.
///
/// The arguments must be [`Decode`](crate::message::Decode), and the result
/// [`Encode`](crate::message::Encode). A name must be unique within its module.
#[macro_export]
macro_rules! operations {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)? $body:block
    )+) => {$(
        $(#[$attribute])*
        fn $name($($argument: $type),*) $(-> $result)? $body

        #[allow(dead_code, unsafe_code, unused_variables)]
        const _: () = {
            // The prefix keeps a name such as `free` apart from the symbols of C libraries.
            #[unsafe(export_name = concat!("operation.", stringify!($name)))]
            extern "C" fn export() -> *const f64 {
                $crate::abi::serve(|request, reply| {
                    $(let $argument = $crate::message::Decode::decode(request);)*
                    $crate::message::Encode::encode($name($($argument),*), reply);
                })
            }

            const TEXT: &str = stringify!(fn $name { $($argument: $type),* } $($result)?;);
            #[unsafe(link_section = "declarations")]
            static DECLARATION: [u8; TEXT.len()] = *TEXT.as_bytes().first_chunk().unwrap();
        };
    )+};
}

/// Defines structs that cross to and from JavaScript as plain objects.
#[macro_export]
macro_rules! records {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),* $(,)?
        }
    )+) => {$(
        $(#[$attribute])*
        #[allow(clippy::struct_field_names, reason = "JavaScript sees the names")]
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $type),*
        }

        impl $crate::message::Decode<'_> for $name {
            fn decode(request: &mut $crate::message::Request<'_>) -> Self {
                Self { $($field: $crate::message::Decode::decode(request)),* }
            }
        }

        impl $crate::message::Encode for $name {
            fn encode(self, reply: &mut $crate::message::Reply) {
                $($crate::message::Encode::encode(self.$field, reply);)*
            }
        }

        #[allow(dead_code, unsafe_code)]
        const _: () = {
            const TEXT: &str = stringify!(struct $name { $($field: $type),* };);
            #[unsafe(link_section = "declarations")]
            static DECLARATION: [u8; TEXT.len()] = *TEXT.as_bytes().first_chunk().unwrap();
        };
    )+};
}
