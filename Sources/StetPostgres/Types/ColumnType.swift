import StetDrafts
import StetEngine
import StetValues

/// A column's type, seen through any domains.
struct ColumnType {
  let id: UInt32
  /// Its length or precision as the catalog packs it, or -1.
  var modifier: Int = -1
  /// As SQL spells it, with that and without.
  var name: String = "text"
  var bareName: String = "text"
  var isDomain: Bool = false
  /// Whether it is an array or a composite of the database's own, whose members a cast could cut.
  var hasMembers: Bool = false
  /// Set if the role may not name the type, whose schema it cannot use. SQL then reaches it through a column.
  var holder: (table: String, column: String)?
  /// As SQL spells it. Nil for the database's own.
  var collation: String?
  /// False if its collation takes some different texts for equal.
  var isDeterministic: Bool = true

  var collateClause: String { collation.map { " COLLATE \($0)" } ?? "" }

  var range: ClosedRange<Int64>? {
    switch id {
    case TypeID.int2: Int64(Int16.min)...Int64(Int16.max)
    case TypeID.int4: Int64(Int32.min)...Int64(Int32.max)
    case TypeID.int8: Int64.min...Int64.max
    default: nil
    }
  }

  var isText: Bool { [TypeID.text, TypeID.varchar, TypeID.bpchar].contains(id) || ignoresCase }
  private var ignoresCase: Bool { id >= TypeID.firstOwn && bareName.hasSuffix("citext") }
  /// The most characters that it holds.
  var length: Int? { isText && modifier >= 4 ? modifier - 4 : nil }
  var cutsInCasts: Bool { modifier >= 0 && TypeID.cutting.contains(id) }

  var affinity: Affinity { range != nil ? .integer : id == TypeID.bytea ? .blob : .text }
  /// The type of the array's elements in which its values travel.
  var carrier: UInt32 { range != nil ? TypeID.int8 : id == TypeID.bytea ? id : TypeID.text }

  var form: Form {
    switch id {
    case TypeID.int2, TypeID.int4, TypeID.int8: .integer
    case TypeID.numeric, TypeID.float4, TypeID.float8: .native(.number)
    case TypeID.bytea: .native(.bytes)
    case TypeID.bool: .boolean(.letters)
    case TypeID.uuid: .uuid(.text(UUIDLayout.lowercase))
    case TypeID.json, TypeID.jsonb: .json(.text)
    default: dateStyle.map { .date(DateForm(.text($0))) } ?? (isText ? .text : .native(.other))
    }
  }

  var dateStyle: DateStyle? {
    guard [TypeID.date, TypeID.timestamp, TypeID.timestamptz].contains(id) else { return nil }
    let digits = modifier < 0 ? 6 : modifier
    var style = DateStyle(
      precision: id == TypeID.date ? .day : digits == 0 ? .second : .fraction(digits: digits))
    style.isNative = true
    if id == TypeID.timestamptz { style.suffix = Array("+00".utf8) }
    return style
  }

  /// Which of its values are equal, if their text shows that. For all other types the server is asked.
  var plainCollation: Collation? {
    guard isDeterministic else { return nil }
    if id == TypeID.bpchar { return .rtrim }
    return TypeID.spelledOneWay.contains(id) ? .binary : nil
  }

  /// SQL for whether two of its values are equal, as an index of this type and collation has it.
  func equating(_ left: String, _ right: String) -> String {
    // Outside the search path, citext's own `=` would give way to that of text.
    let schema = ignoresCase ? bareName.dropLast("citext".count) : ""
    let equals = schema.hasSuffix(".") ? "OPERATOR(\(schema)=)" : "="
    return "(\(left)) \(equals) \(right)\(collateClause)"
  }

  /// An expression's value as an assignment would convert it, but never cut.
  func assigning(_ expression: String) -> String {
    guard hasMembers || holder != nil else {
      return "CAST((\(expression)) AS \(cutsInCasts ? bareName : name))"
    }
    // Reading a type's text refuses whatever does not fit.
    return reading("CAST((\(expression)) AS text)", as: name)
  }

  /// SQL for the value that some text spells, or for an integer or a blob as it travels.
  func reading(_ text: String, as name: String? = nil) -> String {
    guard let holder else { return "CAST(\(text) AS \(name ?? bareName))" }
    let blank = "CAST(ROW((CAST(NULL AS \(holder.table))).*) AS \(holder.table))"
    let member = "jsonb_build_object(\(Value(holder.column).sqlLiteral), \(text))"
    return "(jsonb_populate_record(\(blank), \(member))).\(holder.column.asName)"
  }
}
