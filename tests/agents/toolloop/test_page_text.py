from bananalyze.agents.toolloop.page_text import page_text

COMPOSED = """<p>Before</p>
<div><template shadowrootmode="open"><style>b { color: red }</style><h1>Name</h1>
<p>Costs <slot></slot> now</p><p hidden>Secret</p></template><b>$5</b><i slot="x">No</i></div>
<p>After</p><iframe srcdoc="Framed"></iframe><iframe hidden srcdoc="Unseen"></iframe>"""


async def test_shadow_trees_are_read_in_place_and_frames_after(page):
    await page.set_content(COMPOSED)
    text = await page_text(page.main_frame, 5000)
    assert text == "Before\nName\nCosts $5 now\nAfter\n\nFramed"


async def test_a_plain_page_reads_as_the_browser_gives_it(page):
    await page.set_content("<p>One</p><table><tr><td>Two<td>Three</table><pre>  Four</pre>")
    assert await page_text(page.main_frame, 5000) == await page.inner_text("html")
