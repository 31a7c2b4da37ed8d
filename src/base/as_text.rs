//! Serializes and deserializes a value as the text that a person would type for it.

/// Implements `Serialize` through `Display`, and `Deserialize` through `FromStr`. With `read`
/// before the type, it implements only `Deserialize`.
///
/// A number or a list is parsed as text too, so that `move-time = 100` in a config file gets the
/// same error message as `--move-time 100`.
macro_rules! serde_as_text {
    (read $type:ty) => {
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = serde_json::Value::deserialize(deserializer)?;
                let parsed = value.as_str().map_or_else(|| value.to_string().parse(), str::parse);
                parsed.map_err(serde::de::Error::custom)
            }
        }
    };
    ($type:ty) => {
        serde_as_text!(read $type);

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    };
}

pub(crate) use serde_as_text;
