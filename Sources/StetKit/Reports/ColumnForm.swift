internal import StetValues

/// A way in which a column stores its values, for ``Model/forms`` and ``Context/declare(_:as:)``.
public struct ColumnForm: Hashable, Sendable, CustomStringConvertible {
  /// The name of the constant.
  public let description: String
  let name: FormName

  /// Dates as ISO 8601 text, in the column's commonest layout.
  public static let iso: ColumnForm = ColumnForm(.iso)
  /// Dates as seconds since 1970.
  public static let unixSeconds: ColumnForm = ColumnForm(.time(.unixSeconds))
  /// Dates as milliseconds since 1970.
  public static let unixMilliseconds: ColumnForm = ColumnForm(.time(.unixMilliseconds))
  /// Dates as microseconds since 1970.
  public static let unixMicroseconds: ColumnForm = ColumnForm(.time(.unixMicroseconds))
  /// Dates as nanoseconds since 1970.
  public static let unixNanoseconds: ColumnForm = ColumnForm(.time(.unixNanoseconds))
  /// Dates as days since 1970.
  public static let unixDays: ColumnForm = ColumnForm(.time(.unixDays))
  /// Dates as seconds since 2001.
  public static let appleSeconds: ColumnForm = ColumnForm(.time(.appleSeconds))
  /// Dates as nanoseconds since 2001.
  public static let appleNanoseconds: ColumnForm = ColumnForm(.time(.appleNanoseconds))
  /// Dates as microseconds since 1601.
  public static let webkitMicroseconds: ColumnForm = ColumnForm(.time(.webkitMicroseconds))
  /// Dates as .NET's steps of 100 nanoseconds since the year 1.
  public static let ticks: ColumnForm = ColumnForm(.time(.ticks))
  /// Dates as Julian days.
  public static let julianDay: ColumnForm = ColumnForm(.time(.julianDay))
  /// Dates as days since the end of 1899.
  public static let oleDays: ColumnForm = ColumnForm(.time(.oleDays))
  /// Days as numbers such as 20260301.
  public static let compactDay: ColumnForm = ColumnForm(.time(.compactDay))
  /// Dates as numbers such as 20260301143000.
  public static let compactTime: ColumnForm = ColumnForm(.time(.compactTime))
  /// UUIDs as 16 bytes in the order written.
  public static let uuid: ColumnForm = ColumnForm(.uuid)
  /// UUIDs as 16 bytes in .NET's order.
  public static let guid: ColumnForm = ColumnForm(.guid)
  /// Truths as the column's own two values.
  public static let boolean: ColumnForm = ColumnForm(.boolean)
  /// JSON text.
  public static let json: ColumnForm = ColumnForm(.json)
  /// SQLite's binary JSON.
  public static let jsonb: ColumnForm = ColumnForm(.jsonb)
  /// Just what it is given, whatever its values look like.
  public static let plain: ColumnForm = ColumnForm(.plain)

  init(_ name: FormName) {
    self.name = name
    description = if case .time(let unit) = name { "\(unit)" } else { name.description }
  }

  /// Forms are told apart by their names.
  public func hash(into hasher: inout Hasher) {
    hasher.combine(description)
  }
}
