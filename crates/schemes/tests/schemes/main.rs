//! One suite for every encapsulation, and one for every signature scheme.

mod encapsulation;
mod fixture;
mod lattice;
mod reference;
mod rfc5091;
mod signature;
mod type1;
