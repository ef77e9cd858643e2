//! Markdown as HTML that is safe to put into a page.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// HTML in the text stays text. A picture becomes a link, since no page loads anything from another host.
pub fn to_html(markdown: &str) -> String {
    let safe = |event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        // People who are not used to Markdown expect an address to keep its lines.
        Event::SoftBreak => Event::HardBreak,
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link {
                link_type,
                dest_url: if is_harmless(&dest_url) { dest_url } else { "#".into() },
                title,
                id,
            })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::Start(Tag::Heading { level, id, classes, attrs }) => {
            Event::Start(Tag::Heading { level: below_the_title(level), id, classes, attrs })
        }
        Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(below_the_title(level))),
        other => other,
    };
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).map(safe),
    );
    html
}

fn is_harmless(address: &str) -> bool {
    match url::Url::parse(address) {
        Ok(url) => matches!(url.scheme(), "http" | "https" | "mailto" | "tel"),
        Err(fault) => fault == url::ParseError::RelativeUrlWithoutBase,
    }
}

fn below_the_title(level: HeadingLevel) -> HeadingLevel {
    if level <= HeadingLevel::H2 { HeadingLevel::H3 } else { HeadingLevel::H4 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_comes_only_from_markdown() {
        for (markdown, html) in [
            ("**Open** [here](/club)", "<p><strong>Open</strong> <a href=\"/club\">here</a></p>"),
            ("<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>"),
            ("a <b onclick=x>b</b>", "<p>a &lt;b onclick=x&gt;b&lt;/b&gt;</p>"),
            ("[x](JavaScript:alert(1)) [y](java&#9;script:x)", "<p><a href=\"#\">x</a> <a href=\"#\">y</a></p>"),
            ("![hall](https://example.org/a.png)", "<p><a href=\"https://example.org/a.png\">hall</a></p>"),
        ] {
            assert_eq!(to_html(markdown).trim_end(), html);
        }
    }
}
