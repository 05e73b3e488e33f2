//! MySQL's character sets: which characters each has, and how many bytes they take.

/// As MySQL names it, with `utf8` as `utf8mb3`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Charset<'a>(pub &'a str);

/// Each holds those before it. Two regional sets hold different characters.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Repertoire {
    Ascii,
    Regional,
    /// Unicode without emoji and the other characters of four bytes.
    BasicPlane,
    Unicode,
}

impl<'a> Charset<'a> {
    pub(crate) const ASCII: Self = Self("ascii");
    pub(crate) const UTF8MB4: Self = Self("utf8mb4");

    pub(crate) fn named(name: &'a str) -> Self {
        Self(if name == "utf8" { "utf8mb3" } else { name })
    }

    /// A collation's name starts with its character set, but for MariaDB's `uca1400_ai_ci` and the like.
    pub(crate) fn of_collation(collation: &'a str) -> Option<Self> {
        collation.split('_').next().filter(|name| !name.starts_with("uca")).map(Self::named)
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        let (own, others) = (self.repertoire(), other.repertoire());
        self == other || own > others || (own == others && own != Repertoire::Regional)
    }

    /// Whether it is UTF-8 or a part of it, so that text keeps its bytes from one such set to another.
    pub(crate) fn is_utf8(self) -> bool {
        matches!(self.0, "ascii" | "utf8mb3" | "utf8mb4")
    }

    /// The most bytes that it takes for a character of `source`.
    pub(crate) fn most_bytes_for(self, source: Self) -> u64 {
        match (self.0, source.repertoire()) {
            ("utf32", _) | (_, Repertoire::Unicode) => 4,
            ("ucs2" | "utf16" | "utf16le", _) => 2,
            (_, Repertoire::Ascii) => 1,
            ("utf8mb3" | "utf8mb4" | "ujis" | "eucjpms", _) => 3,
            ("gb18030", _) => 4,
            ("big5" | "cp932" | "euckr" | "gb2312" | "gbk" | "sjis", _) => 2,
            _ => 1,
        }
    }

    fn repertoire(self) -> Repertoire {
        match self.0 {
            "ascii" => Repertoire::Ascii,
            "utf8mb3" | "ucs2" => Repertoire::BasicPlane,
            "utf8mb4" | "utf16" | "utf16le" | "utf32" | "gb18030" => Repertoire::Unicode,
            _ => Repertoire::Regional,
        }
    }
}
