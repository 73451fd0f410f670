//! Status lists: which ids an authority has revoked or reissued.
//!
//! An authority signs a [`Status`], like a certificate revocation list. Attach it to the public
//! parameters, and everything that uses them follows it.
//!
//! ```
//! use byname::status::{Change, Head, Status};
//! # use byname::*;
//! # let authority = Authority::generate(SetupOptions::new())?;
//! # let now = Timestamp::try_from(std::time::SystemTime::now())?;
//! let kim: Identity = "kim".parse()?;
//! let stolen = authority.extract(&kim, KeyUse::Both)?;
//!
//! // The authority ends Kim's first generation, and revokes Lee.
//! let changes = [Change::reissue("kim", 1, now), Change::revocation("lee", now)];
//! let head = Head::new(now, Timestamp::from_unix(now.to_unix() + 3600)?);
//! let published = authority.sign_status(head, &changes, &mut OsRandom)?.as_bytes().to_vec();
//!
//! // A sender:
//! let params = authority.public_params().with_status(&Status::from_bytes(published)?)?;
//! assert_eq!(params.resolve(&kim, now)?.as_str(), r#"{"$generation":1,"id":"kim"}"#);
//! let file = encrypt(&[Recipient::new(&params, &kim)?], b"hello")?;
//! assert!(decrypt(&stolen, &file).is_err());
//! assert_eq!(Recipient::new(&params, &"lee".parse()?).unwrap_err().kind(), ErrorKind::Revoked);
//! # Ok::<(), byname::Error>(())
//! ```
//!
//! Without an allocator, use [`StatusRef`].

#[cfg(feature = "alloc")]
mod attached;
mod borrowed;
mod head;
#[cfg(feature = "alloc")]
mod owned;
mod standing;

pub use borrowed::StatusRef;
pub use head::Head;
#[cfg(feature = "alloc")]
pub use owned::{Change, Status};
pub use standing::Standing;
