/// What stet says of itself.
package enum About {
  package static let version: String = "0.3.0"
  package static let usages: [String] = [
    "stet [OPTIONS] [FILE|URI|@NAME]", "stet --verify|--record TRANSCRIPT…",
  ]
  package static let purpose: String =
    "Edit a SQLite or PostgreSQL database in sandboxes that can be reviewed, nested and thrown away."
}
