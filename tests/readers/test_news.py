import gzip
import io

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from whisk_schemas.errors import WhiskError
from whisk_schemas.inputs import Text

APPEAL = "Readers like you keep this paper going, so please think about taking out a subscription."


def paragraphs(topic):
    return [
        f"On day {n} the council met at the café about the {topic}, and many residents came to speak." for n in range(5)
    ]


def page(lines, title="Town news", charset="utf-8"):
    article = "".join(f"<p>{line}</p>" for line in lines)
    return (
        f'<!doctype html><html><head><meta charset="{charset}"><title>{title}</title><script>var a;</script></head>'
        f'<body><nav><a href="/">Home</a></nav><article>{article}</article><footer>Terms of use</footer></body></html>'
    ).encode(charset)


def crawl(*responses):
    out = io.BytesIO()
    writer = WARCWriter(out, gzip=True)
    for path, status, headers, body in responses:
        http = StatusAndHeaders(status, list(({"Content-Type": "text/html"} | headers).items()), "HTTP/1.1")
        address = f"https://example.org/{path}"
        writer.write_record(
            writer.create_warc_record(address, "response", io.BytesIO(body), len(body), http_headers=http)
        )
    return out.getvalue()


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_a_page_is_reduced_to_its_article(read_file, charset):
    lines = paragraphs("bridge")
    assert read_file("a", page([*lines, lines[0]], charset=charset)).words == ["\n\n".join(lines)]


def test_a_crawl(read_file):
    bridge, ferry = [*paragraphs("bridge"), APPEAL], paragraphs("ferry")
    content = crawl(
        ("bridge", "200 OK", {}, page(bridge)),
        ("ferry", "200 OK", {"Content-Encoding": "gzip"}, gzip.compress(page([*ferry, APPEAL]))),
        ("copy", "200 OK", {}, page(bridge)),
        ("moved", "301 Moved", {}, b"Moved"),
        ("logo", "200 OK", {"Content-Type": "image/png"}, b"\x89PNG"),
        ("gone", "404 Not Found", {}, page(bridge)),
        ("lost", "200 OK", {}, page(["Sorry, try the search box."], "Page not found")),
    )
    result = read_file("a.warc.gz", content)
    assert result.words == ["\n\n".join(lines) for lines in (bridge, ferry, bridge)]
    assert result.texts[1].id == "https://example.org/ferry"
    assert [each.reason for each in result.rejected] == ["error page"] * 2
    assert "example.org/gone: HTTP status 404" in result.rejected[0].detail


def test_accents_after_a_long_script_are_kept(read_file):
    content = page(paragraphs("bridge")).replace(b'<meta charset="utf-8">', b"").replace(b"var a;", b"var a;" * 50_000)
    assert read_file("a.html", content).words == ["\n\n".join(paragraphs("bridge"))]


def test_a_damaged_crawl_is_never_read_as_if_whole(read_file, caplog):
    content = gzip.decompress(crawl(*((name, "200 OK", {}, page(paragraphs(name))) for name in ("bridge", "ferry"))))
    assert len(read_file("a.warc", content).texts) == 2 and not caplog.text
    assert len(read_file("a.warc", content[:-200]).texts) == 2
    assert "ferry: the file ends before" in caplog.text
    for line_end in (b"\n", b"\r"):
        with pytest.raises(WhiskError, match="saved as text"):
            read_file("a.warc", content.replace(b"\r\n", line_end))


@pytest.mark.parametrize(
    "story",
    [
        "<DOC>\n<DOCNO> T19980302.1 </DOCNO><HEAD>Bridge</HEAD>"
        "<TEXT>\n   Roads & rails\nshut.\n   Fares rose.\n</TEXT></DOC>",
        '<DOC id="T19980302.1"><BODY><HEADLINE>Bridge</HEADLINE>'
        "<TEXT><P>Roads &amp; rails shut.<P>Fares rose.</TEXT></BODY></DOC>",
        '<!DOCTYPE x><REUTERS OLDID="1" NEWID="T19980302.1"><DATE> 2-MAR-1998 00:00:00.00</DATE>'
        "<TEXT>&#2;<TITLE>Bridge</TITLE>"
        "<BODY>Roads & rails\nshut.\n    Fares rose.\n Reuter\n&#3;</BODY></TEXT></REUTERS>",
        '<?xml version="1.0"?><newsitem itemid="T19980302.1" date="1998-03-02"><headline>Bridge</headline>'
        "<text><p>Roads &amp; rails shut.</p><p>Fares rose.</p><p>Fares rose.</p></text></newsitem>",
    ],
)
def test_newswire(read_file, story):
    expected = Text("Roads & rails shut.\n\nFares rose.", "T19980302.1", time=888796800, meta={"title": "Bridge"})
    assert read_file("wire", f"{story}\n{story}").texts == [expected] * 2


@pytest.mark.parametrize(
    "content",
    [
        "<rss><channel><title>x</title>"
        "<item><guid>1</guid><description>&lt;p&gt;Bus &amp;amp; tram</description></item>"
        "<item><guid>2</guid><description><![CDATA[Late <b>again</b>]]></description></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><summary>Bus &amp; tram</summary></entry>'
        "<entry><id>2</id><title>Late again</title></entry></feed>",
        '<comments><row Id="1" Text="Bus &amp; tram"/><row Id="2" Text="Late again"/></comments>',
        '<all><about>x</about><list><r id="1">Bus &amp; tram</r><r id="2">Late <b>again</b></r></list></all>',
        "<all><r><id>1</id><comment>Bus &amp; tram</comment></r><r><id>2</id><comment>Late again</comment></r></all>",
    ],
)
def test_xml_records(read_file, content):
    result = read_file("a.xml", content)
    assert (result.words, result.all("id")) == (["Bus & tram", "Late again"], ["1", "2"])


def test_bad_xml(read_file):
    with pytest.raises(WhiskError, match="declares entities"):
        read_file("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a><r>&b;</r></a>')
    with pytest.raises(WhiskError, match="line 2"):
        read_file("a.xml", "<a><r>b</r><r>b</r>\n<r></a>")
