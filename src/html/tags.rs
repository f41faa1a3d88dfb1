//! The known element names as an enum, and the categories that each element belongs to.

bitflags::bitflags! {
    /// Element categories. Most are those of the HTML standard's
    /// [tree construction](https://html.spec.whatwg.org/multipage/parsing.html#tree-construction).
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct TagFlags: u32 {
        /// The standard's "special" category. An open special element stops the search for the element
        /// that an ordinary end tag, such as `</span>`, closes.
        const SPECIAL = 1;
        /// The standard's "formatting" category. The element is reopened if it was closed implicitly.
        const FORMATTING = 1 << 1;
        /// Adds a marker to the list of active formatting elements, so that formatting from outside the
        /// element is not reopened inside it.
        const MARKER = 1 << 2;
        /// Has no content and no end tag.
        const VOID = 1 << 3;
        /// The content is raw text, in which only the element's end tag is recognized as markup.
        const RAW_TEXT = 1 << 4;
        /// Is allowed in `head`, so the start tag does not imply `<body>`.
        const IN_HEAD = 1 << 5;
        /// The start tag closes an open `p` element.
        const CLOSES_P = 1 << 6;
        /// Is closed by the standard's "generate implied end tags" step.
        const IMPLIED_END_TAG = 1 << 7;
        /// The start tag breaks out of foreign content: it closes the open SVG and MathML elements.
        const BREAKOUT = 1 << 8;
        /// `h1` to `h6`.
        const HEADING = 1 << 9;
        /// A caption, column, column group, row group, row or cell.
        const TABLE_PART = 1 << 10;
        /// `thead`, `tbody` or `tfoot`.
        const ROW_GROUP = 1 << 11;
        /// Bounds the default scope, and with it the button scope and the list item scope. A search for
        /// an open element stops at the boundary of its scope.
        const DEFAULT_SCOPE = 1 << 12;
        /// Bounds the button scope.
        const BUTTON_SCOPE = 1 << 13;
        /// Bounds the list item scope.
        const LIST_ITEM_SCOPE = 1 << 14;
        /// Bounds the table scope.
        const TABLE_SCOPE = 1 << 15;
        /// Browsers render the element as a block by default.
        const BLOCK = 1 << 16;

        /// Shorthand for the flags of `div`, `section` and similar elements.
        const SPECIAL_BLOCK = Self::SPECIAL.bits() | Self::CLOSES_P.bits() | Self::BLOCK.bits();
        /// Shorthand for the flags of `br`, `img` and similar elements.
        const SPECIAL_VOID = Self::SPECIAL.bits() | Self::VOID.bits();
    }
}

/// Defines [`Tag`] and its lookup tables from rows of the form `Variant "name" [FLAGS]`.
macro_rules! define_tags {
    ($($tag:ident $name:literal [$($flag:ident)*])*) => {
        /// An element name that the converter has a rule for, or `Other` for any other name.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Tag { Other, $($tag),* }

        impl Tag {
            /// All variants, in discriminant order.
            pub(crate) const ALL: &[Self] = &[Self::Other, $(Self::$tag),*];
            const NAMES: &[&str] = &["", $($name),*];
            const FLAGS: &[TagFlags] = &[TagFlags::empty(), $(TagFlags::empty()$(.union(TagFlags::$flag))*),*];
        }
    };
}

define_tags! {
    A "a" [FORMATTING]
    Address "address" [SPECIAL_BLOCK]
    Annotation "annotation" []
    AnnotationXml "annotation-xml" []
    Applet "applet" [SPECIAL DEFAULT_SCOPE MARKER]
    Area "area" [SPECIAL_VOID]
    Article "article" [SPECIAL_BLOCK]
    Aside "aside" [SPECIAL_BLOCK]
    Audio "audio" []
    B "b" [FORMATTING BREAKOUT]
    Base "base" [SPECIAL_VOID IN_HEAD]
    Basefont "basefont" [SPECIAL_VOID IN_HEAD]
    Bgsound "bgsound" [SPECIAL_VOID IN_HEAD]
    Big "big" [FORMATTING BREAKOUT]
    Blockquote "blockquote" [SPECIAL_BLOCK BREAKOUT]
    Body "body" [SPECIAL BREAKOUT]
    Br "br" [SPECIAL_VOID BREAKOUT]
    Button "button" [SPECIAL BUTTON_SCOPE]
    Caption "caption" [SPECIAL DEFAULT_SCOPE MARKER TABLE_PART BLOCK]
    Center "center" [SPECIAL_BLOCK BREAKOUT]
    Code "code" [FORMATTING BREAKOUT]
    Col "col" [SPECIAL_VOID TABLE_PART]
    Colgroup "colgroup" [SPECIAL TABLE_PART]
    Dd "dd" [SPECIAL_BLOCK BREAKOUT IMPLIED_END_TAG]
    Del "del" []
    Desc "desc" []
    Details "details" [SPECIAL_BLOCK]
    Dialog "dialog" [CLOSES_P BLOCK]
    Dir "dir" [SPECIAL_BLOCK]
    Div "div" [SPECIAL_BLOCK BREAKOUT]
    Dl "dl" [SPECIAL_BLOCK BREAKOUT]
    Dt "dt" [SPECIAL_BLOCK BREAKOUT IMPLIED_END_TAG]
    Em "em" [FORMATTING BREAKOUT]
    Embed "embed" [SPECIAL_VOID BREAKOUT]
    Fieldset "fieldset" [SPECIAL_BLOCK]
    Figcaption "figcaption" [SPECIAL_BLOCK]
    Figure "figure" [SPECIAL_BLOCK]
    Font "font" [FORMATTING]
    Footer "footer" [SPECIAL_BLOCK]
    ForeignObject "foreignobject" []
    Form "form" [SPECIAL_BLOCK]
    Frame "frame" [SPECIAL_VOID]
    Frameset "frameset" [SPECIAL]
    H1 "h1" [SPECIAL_BLOCK BREAKOUT HEADING]
    H2 "h2" [SPECIAL_BLOCK BREAKOUT HEADING]
    H3 "h3" [SPECIAL_BLOCK BREAKOUT HEADING]
    H4 "h4" [SPECIAL_BLOCK BREAKOUT HEADING]
    H5 "h5" [SPECIAL_BLOCK BREAKOUT HEADING]
    H6 "h6" [SPECIAL_BLOCK BREAKOUT HEADING]
    Head "head" [SPECIAL BREAKOUT]
    Header "header" [SPECIAL_BLOCK]
    Hgroup "hgroup" [SPECIAL_BLOCK]
    Hr "hr" [SPECIAL_BLOCK VOID BREAKOUT]
    Html "html" [SPECIAL DEFAULT_SCOPE TABLE_SCOPE]
    I "i" [FORMATTING BREAKOUT]
    Iframe "iframe" [SPECIAL RAW_TEXT]
    Image "image" []
    Img "img" [SPECIAL_VOID BREAKOUT]
    Input "input" [SPECIAL_VOID]
    Kbd "kbd" []
    Keygen "keygen" [SPECIAL_VOID]
    Label "label" []
    Legend "legend" [BLOCK]
    Li "li" [SPECIAL_BLOCK BREAKOUT IMPLIED_END_TAG]
    Link "link" [SPECIAL_VOID IN_HEAD]
    Listing "listing" [SPECIAL_BLOCK BREAKOUT]
    Main "main" [SPECIAL_BLOCK]
    Malignmark "malignmark" []
    Marquee "marquee" [SPECIAL DEFAULT_SCOPE MARKER BLOCK]
    Math "math" []
    Menu "menu" [SPECIAL_BLOCK BREAKOUT]
    Meta "meta" [SPECIAL_VOID IN_HEAD BREAKOUT]
    Mglyph "mglyph" []
    Mi "mi" []
    MjxMath "mjx-math" []
    Mn "mn" []
    Mo "mo" []
    Ms "ms" []
    Mtext "mtext" []
    Nav "nav" [SPECIAL_BLOCK]
    Nobr "nobr" [FORMATTING BREAKOUT]
    Noembed "noembed" [SPECIAL RAW_TEXT]
    Noframes "noframes" [SPECIAL RAW_TEXT IN_HEAD]
    // Unlike in the standard, `noscript` bounds scopes and is a marker, so that its content cannot affect
    // the surrounding elements when it is parsed as markup.
    Noscript "noscript" [SPECIAL RAW_TEXT IN_HEAD DEFAULT_SCOPE TABLE_SCOPE MARKER]
    Object "object" [SPECIAL DEFAULT_SCOPE MARKER]
    Ol "ol" [SPECIAL_BLOCK BREAKOUT LIST_ITEM_SCOPE]
    Optgroup "optgroup" [IMPLIED_END_TAG]
    Option "option" [IMPLIED_END_TAG]
    P "p" [SPECIAL_BLOCK BREAKOUT IMPLIED_END_TAG]
    Param "param" [SPECIAL_VOID]
    Picture "picture" []
    Plaintext "plaintext" [SPECIAL_BLOCK RAW_TEXT]
    Pre "pre" [SPECIAL_BLOCK BREAKOUT]
    Q "q" []
    Rb "rb" [IMPLIED_END_TAG]
    Rp "rp" [IMPLIED_END_TAG]
    Rt "rt" [IMPLIED_END_TAG]
    Rtc "rtc" [IMPLIED_END_TAG]
    Ruby "ruby" [BREAKOUT]
    S "s" [FORMATTING BREAKOUT]
    Samp "samp" []
    Script "script" [SPECIAL RAW_TEXT IN_HEAD]
    Search "search" [SPECIAL_BLOCK]
    Section "section" [SPECIAL_BLOCK]
    Select "select" [SPECIAL DEFAULT_SCOPE]
    Small "small" [FORMATTING BREAKOUT]
    Source "source" [SPECIAL_VOID]
    Span "span" [BREAKOUT]
    Strike "strike" [FORMATTING BREAKOUT]
    Strong "strong" [FORMATTING BREAKOUT]
    Style "style" [SPECIAL RAW_TEXT IN_HEAD]
    Sub "sub" [BREAKOUT]
    Summary "summary" [SPECIAL_BLOCK]
    Sup "sup" [BREAKOUT]
    Svg "svg" []
    Table "table" [SPECIAL DEFAULT_SCOPE TABLE_SCOPE BREAKOUT BLOCK]
    Tbody "tbody" [SPECIAL TABLE_PART ROW_GROUP BLOCK]
    Td "td" [SPECIAL DEFAULT_SCOPE MARKER TABLE_PART BLOCK]
    Template "template" [SPECIAL DEFAULT_SCOPE TABLE_SCOPE MARKER IN_HEAD]
    Textarea "textarea" [SPECIAL RAW_TEXT]
    Tfoot "tfoot" [SPECIAL TABLE_PART ROW_GROUP BLOCK]
    Th "th" [SPECIAL DEFAULT_SCOPE MARKER TABLE_PART BLOCK]
    Thead "thead" [SPECIAL TABLE_PART ROW_GROUP BLOCK]
    Time "time" []
    Title "title" [SPECIAL RAW_TEXT IN_HEAD]
    Tr "tr" [SPECIAL TABLE_PART BLOCK]
    Track "track" [SPECIAL_VOID]
    Tt "tt" [FORMATTING BREAKOUT]
    U "u" [FORMATTING BREAKOUT]
    Ul "ul" [SPECIAL_BLOCK BREAKOUT LIST_ITEM_SCOPE]
    Var "var" [BREAKOUT]
    Video "video" []
    Wbr "wbr" [SPECIAL_VOID]
    Xmp "xmp" [SPECIAL_BLOCK RAW_TEXT]
}

impl Tag {
    /// Returns the lowercase element name, or an empty string for [`Tag::Other`].
    pub(crate) const fn as_str(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub(crate) const fn flags(self) -> TagFlags {
        Self::FLAGS[self as usize]
    }

    pub(crate) const fn has_any_flag(self, flags: TagFlags) -> bool {
        self.flags().intersects(flags)
    }
}
