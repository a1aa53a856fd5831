//! decompositions
