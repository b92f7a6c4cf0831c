/// Some operands that SQL compares, as spans of tokens.
///
/// `at BETWEEN a AND b` is an ordering with the operands `at`, `a` and `b`. Its floors are `[1]` and its
/// ceilings `[2]`, because `at` can lie neither below `a` nor above `b`.
struct Comparison {
  enum Kind {
    /// `=`, `IN (…)` and `CASE … WHEN`.
    case equality
    /// `IS`.
    case identity
    /// `<` and its like, and `BETWEEN`.
    case ordering
    /// `LIKE`, `GLOB`, `REGEXP` and `MATCH`.
    case pattern
    /// `IN (SELECT …)`, whose second operand is the inside of the parenthesis.
    case membership
  }

  let kind: Kind
  /// The first is compared with each of the others.
  let operands: [Range<Int>]
  /// The places of the operands that the first cannot lie below, if the comparison holds.
  var floors: [Int] = []
  /// The places of those that it cannot lie above.
  var ceilings: [Int] = []
  /// Whether it is spelled with `=`, `<` and their like, with which NULL gives NULL.
  var isSymbolic: Bool = false
  /// All its tokens, where they are an expression of their own.
  var span: Range<Int>?

  /// Whether SQLite might look either operand up by the other.
  var mayJoin: Bool { kind == .identity || (kind == .equality && !floors.isEmpty) }

  /// With NOT, the same operands are compared, but they no longer bound the first.
  var negated: Comparison {
    Comparison(kind: kind, operands: operands, isSymbolic: isSymbolic)
  }
}
