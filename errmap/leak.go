package errmap

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// The patterns lean towards hiding: a false match costs a client one sentence,
// and the code and category still tell it what happened.
var (
	locations = anyOf(
		`(?i)[a-z]://|\bwww\.\w|\bjdbc:\w`,
		// Without a dot in the host, only a likely port tells db:5432 from max:10.
		`(?i)\b(localhost|[a-z][\w-]*(\.[\w-]+)+):\d{1,5}\b`,
		`(?i)(^|[^\w-])[a-z][\w-]*:(80|443|\d{4,5})\b`,
		`(?i)\w\.(internal|local|localdomain|svc|consul)\b($|[^.]|\.($|\W|cluster))`,
		`\bdial (tcp|udp|unix)|\bno such host\b|\b(ECONN[A-Z]+|ENOTFOUND|ETIMEDOUT)\b`,
		`(^|[\s"'(=])(/(app|etc|home|opt|proc|root|run|srv|tmp|usr|var)/\w|[A-Z]:\\\w)`,
	)
	stackFrames = anyOf(
		`\.(go|java|kt|scala|clj|py|rb|php|[cm]?[jt]sx?|cs|rs|exs?|erl|swift|dart|c|cc|cpp|h)(:\d|:line \d|\(\d+\)|"?,? (on )?line \d)`,
		`\bat [\w$<>]+(\.[\w$<>]+)+ ?\(|\(node:\w`,
		`Traceback \(most recent|\bgoroutine \d+ \[|\bpanic: |\bpanicked at\b|\bruntime error: |(?i:\bstack ?trace:)`,
	)
	sql = anyOf(
		`(?s)\bSELECT\b.+\bFROM\b|\bINSERT INTO\b|\bUPDATE \S+ SET\b|\bDELETE FROM\b|\b(CREATE|ALTER|DROP|TRUNCATE) (TABLE|INDEX)\b`,
		// In lower case these are English too, so more of the grammar must show.
		`(?i)\bselect\s+(distinct\s+)?(\*|\w+\(|\w+\.[\w*"]+\s*(,|as\b|from\b)|(id|1|\w+_\w+)\s*(,|from\b))`,
		`(?is)\bselect\s.+\sfrom\s+\S+(\s+\w+)?\s+(where\s+\S+\s*([=<>!]|(in|like|is)\s*(\(|'|null|not null))|order by|group by|limit \d|((inner|left) )?join\s)`,
		`(?i)\binsert\s+into\s+\S+\s*(\(|values\b)|\bupdate\s+\S+\s+set\s+\S+\s*=|\bdelete\s+from\s+\S+\s+where\b`,
		`\b(pq|pgx|sql|mssql|sqlite3?): |\bSQLSTATE\b|\bSQLITE_[A-Z]|\bORA-\d{5}|(?i:\berror \d{4}( \(\w{5}\))?:)|\bE11000\b|\bSQL \[`,
		`(?i)duplicate key (value|error)|duplicate entry '|violates [\w -]+ constraint|\bconstraint (failed|fails|\[)|violation of [\w ]+ constraint`,
		`(?i)\bsql syntax|syntax error at or near|invalid input syntax for|\b(relation|column|table) ["'][^"']+["'] (does not|doesn't) exist`,
		`(?i)\bno such (table|column):|unknown column '|\bdeadlock (detected|found)|no rows in result set|\bkey \(.+\)=\(`,
	)
	markup = anyOf(
		`(?i)<(!doctype|!--|\?xml|/[a-z]\w*\s*>|[a-z]\w*(\s+[\w-]+\s*=|\s*/>))`,
		`(?i)<(html|head|body|title|script|style|h[1-6]|div|span|p|pre|br|hr|b|i|ul|li|table|center|img|svg|iframe)[\s/]*>`,
	)
	className = anyOf(
		`\b[A-Za-z_]\w+(\.[A-Za-z_]\w*)+\.[A-Z][a-z]`,
		`\b[A-Za-z_]\w+\.[A-Z]+[a-z0-9]+[A-Z]\w|\b(System|Microsoft|main|strconv|json|time)\.[A-Z]\w|\*[a-z]\w*\.[A-Z]`,
		`\w::[A-Za-z_]|\b[A-Z]\w+\\+[A-Z]\w`,
		`\b[A-Z]\w+Exception\b|\b[A-Z]\w+Error:|\w\.Error\b|\bGo (struct field|value of type)\b`,
	)

	hostName = regexp.MustCompile(`(?i)\b[\w-]+(\.[\w-]+)+\.(com|net|org|io|cloud|dev|corp|lan|intra)\b`)

	// Candidates only: the address parser has the last word.
	ipAddress    = regexp.MustCompile(`\d{1,3}(\.\d{1,3}){3}|[[:xdigit:]]*(:[[:xdigit:]]*){2,}`)
	emailAddress = regexp.MustCompile(`[\w.+-]+@[\w-]+(\.[\w-]+)+`)
)

// patterns match if any of them does. Kept apart, each is small enough for the
// regexp package's faster engines.
type patterns []*regexp.Regexp

func anyOf(expressions ...string) patterns {
	compiled := make(patterns, len(expressions))
	for i, expression := range expressions {
		compiled[i] = regexp.MustCompile(expression)
	}
	return compiled
}

func (p patterns) match(text string) bool {
	return slices.ContainsFunc(p, func(re *regexp.Regexp) bool { return re.MatchString(text) })
}

// leaks reports whether text shows something of a service's insides.
func leaks(text string) bool {
	// An e-mail address is a caller's own data, and can look like either.
	withoutEmail := emailAddress.ReplaceAllString(text, "@")
	return leaksBesidesClass(text) || className.match(withoutEmail) || hostName.MatchString(withoutEmail)
}

func leaksBesidesClass(text string) bool {
	return holdsIP(text) || locations.match(text) || stackFrames.match(text) || sql.match(text) || markup.match(text)
}

func holdsIP(text string) bool {
	isAddress := func(candidate string) bool {
		_, err := netip.ParseAddr(candidate)
		return err == nil
	}
	return slices.ContainsFunc(ipAddress.FindAllString(text, -1), func(candidate string) bool {
		// A colon of the sentence may cling to either end.
		return isAddress(candidate) || isAddress(strings.TrimSuffix(candidate, ":")) || isAddress(strings.TrimPrefix(candidate, ":"))
	})
}
