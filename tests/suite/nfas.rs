//! nfas
