//! The binary layout of objects.

/// A tag, a version, a part of fixed width, `N` fields and extensions.
pub struct Object<'a, const N: usize> {
    pub fixed: &'a [u8],
    pub fields: [&'a [u8]; N],
}

impl<'a, const N: usize> Object<'a, N> {
    /// Panics unless `bytes` is the one encoding of what it holds.
    pub fn of(bytes: &'a [u8], tag: u8, fixed_len: usize) -> Self {
        let (fixed, mut rest) = bytes[2..].split_at(fixed_len);
        let fields = [(); N].map(|()| take_field(&mut rest));
        let mut encoded = [&[tag, 1], fixed, &fields.map(field).concat()].concat();
        encoded.extend(canonical_extensions(rest));
        assert_eq!(encoded, bytes, "an object has a second encoding");
        Self { fixed, fields }
    }
}

pub fn field(bytes: &[u8]) -> Vec<u8> {
    [&u32::try_from(bytes.len()).unwrap().to_be_bytes(), bytes].concat()
}

pub fn take_field<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let len = u32::from_be_bytes(rest.split_off(..4).unwrap().try_into().unwrap());
    rest.split_off(..len as usize).unwrap()
}

/// Those at the start of `rest`, each once and in order.
pub fn canonical_extensions(mut rest: &[u8]) -> Vec<u8> {
    let count = *rest.split_off_first().unwrap();
    let by_tag: std::collections::BTreeMap<_, _> =
        (0..count).map(|_| (rest.split_off(..2).unwrap(), take_field(&mut rest))).collect();
    let each = by_tag.iter().flat_map(|(tag, value)| [tag, &field(value)[..]].concat());
    [u8::try_from(by_tag.len()).unwrap()].into_iter().chain(each).collect()
}

/// Gives an object that has no extensions two that no release knows.
pub fn with_unknown_extensions(object: &[u8]) -> Vec<u8> {
    let without_count = object.strip_suffix(&[0]).unwrap();
    [without_count, &[2, 0x70, 0], &field(b"new"), &[0x70, 1], &field(b"")].concat()
}
