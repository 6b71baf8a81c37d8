package secrets

import (
	"bytes"
	"slices"
)

// signature is the magic bytes of a format. A negative offset counts from the end of the file.
type signature struct {
	format, magic string
	offset        int
}

var signatures = []signature{
	// Compressors.
	{format: "gzip", magic: "\x1f\x8b\x08"},
	{format: "bzip2", magic: "1AY&SY", offset: 4},
	{format: "xz", magic: "\xfd7zXZ\x00"},
	{format: "zstd", magic: "\x28\xb5\x2f\xfd"},
	{format: "zstd", magic: "\x50\x2a\x4d\x18"},
	{format: "lz4", magic: "\x04\x22\x4d\x18"},
	{format: "lz4", magic: "\x02\x21\x4c\x18"},
	{format: "lzip", magic: "LZIP\x01"},
	{format: "lzma", magic: "\x5d\x00\x00\x80\x00"},
	{format: "lzop", magic: "\x89LZO\x00"},
	{format: "compress", magic: "\x1f\x9d\x90"},
	{format: "Snappy", magic: "\xff\x06\x00\x00sNaPpY"},
	// Archives that compress.
	{format: "zip", magic: "PK\x03\x04"},
	{format: "zip", magic: "PK\x07\x08"},
	{format: "7z", magic: "7z\xbc\xaf\x27\x1c"},
	{format: "rar", magic: "Rar!\x1a\x07"},
	{format: "cab", magic: "MSCF\x00\x00\x00\x00"},
	{format: "xar", magic: "xar!\x00"},
	{format: "deb", magic: "!<arch>\ndebian-binary"},
	{format: "rpm", magic: "\xed\xab\xee\xdb"},
	{format: "SquashFS", magic: "hsqs"},
	{format: "git pack", magic: "PACK\x00\x00\x00\x02"},
	{format: "git bundle", magic: " git bundle\n", offset: 4},
	// Databases and dumps.
	{format: "SQLite", magic: "SQLite format 3\x00"},
	{format: "SQLite WAL", magic: "\x37\x7f\x06\x82"},
	{format: "SQLite WAL", magic: "\x37\x7f\x06\x83"},
	{format: "SQLite journal", magic: "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"},
	{format: "DuckDB", magic: "DUCK", offset: 8},
	{format: "pg_dump", magic: "PGDMP\x01"},
	{format: "mongodump", magic: "\x6d\xe2\x99\x81"},
	{format: "Redis dump", magic: "REDIS00"},
	{format: "Access", magic: "Standard Jet DB", offset: 4},
	{format: "Access", magic: "Standard ACE DB", offset: 4},
	{format: "Bolt", magic: "\xed\xda\x0c\xed", offset: 16},
	{format: "LMDB", magic: "\xde\xc0\xef\xbe", offset: 16},
	{format: "LevelDB", magic: "\x57\xfb\x80\x8b\x24\x75\x47\xdb", offset: -8},
	{format: "Parquet", magic: "PAR1\x15"},
	{format: "Avro", magic: "Obj\x01"},
	{format: "Arrow", magic: "ARROW1\x00\x00"},
	{format: "ORC", magic: "\x03ORC", offset: -5},
}

// Unsearchable returns the name of the format, such as "gzip" or "SQLite", if data is compressed or is a
// database, so that a search of its bytes may miss a secret. It returns "" for text and for other binary files.
func Unsearchable(data []byte) string {
	for _, s := range signatures {
		start := s.offset
		if start < 0 {
			start += len(data)
		}
		fits := 0 <= start && start < len(data) && bytes.HasPrefix(data[start:], []byte(s.magic))
		if fits && slices.ContainsFunc(data, isBinaryByte) {
			return s.format
		}
	}
	return ""
}

// isBinaryByte reports whether c is a control character that neither a text nor a terminal's output has.
func isBinaryByte(c byte) bool { return c < ' ' && !isOneOf(c, "\a\b\t\n\v\f\r\x1b") }
