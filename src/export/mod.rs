//! A bundle as a provider's tools.
