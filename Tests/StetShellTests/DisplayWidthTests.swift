import StetShell
import Testing

struct DisplayWidthTests {
  @Test(arguments: [
    ("", 0), ("plain", 5), ("Müller", 6), ("e\u{301}", 1), ("Привет", 6), ("→…", 2),
    ("東京", 4), ("ｶﾅ", 2), ("ＡＢ", 4), ("한글", 4), ("\u{1112}\u{1161}\u{11AB}", 2),
    ("a\u{200B}b", 2), ("😀", 2), ("👍🏽", 2), ("👩‍👩‍👧", 2), ("🇯🇵", 2), ("❤", 1), ("❤️", 2),
    ("1️⃣", 2), ("a\u{FE0F}", 1),
  ])
  func measuresColumns(text: String, width: Int) {
    #expect(DisplayWidth.of(text) == width)
  }

  @Test(arguments: [
    ("abcde", 5, "abcde"), ("abcdef", 5, "abcd…"), ("東京都", 6, "東京都"), ("東京都", 5, "東京…"),
    ("東京都", 4, "東…"), ("👩‍👩‍👧👩‍👩‍👧", 3, "👩‍👩‍👧…"), ("東", 1, "…"), ("ab", 0, ""), ("ab", -1, ""),
  ])
  func shortensBetweenGraphemes(text: String, width: Int, shortened: String) {
    #expect(DisplayWidth.shortened(text, to: width) == shortened)
  }
}
