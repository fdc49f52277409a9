package value_test

import (
	"testing"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

func TestPathsMatchAcrossSpellings(t *testing.T) {
	object := parse(t, `{"user_id":1,"orderId":2,"image_url":3,"line_1":4,"_id":5,"a_b":6,"aB":7,"user_ids":8,"rows":[{"x":9}],"7":10}`)
	for path, want := range map[string]string{
		"userId": "1", "userID": "1", "order_id": "2", "imageURL": "3", "line1": "4", "_id": "5", "a_b": "6", "aB": "7",
		"userIDs": "8", "rows.0.x": "9", "7": "10", "id": "null", "userid": "null", "rows.1.x": "null", "userId.x": "null",
	} {
		parsed, err := value.ParsePath(path)
		if got := object.At(parsed).String(); err != nil || got != want {
			t.Errorf("%s is %s (%v), want %s", path, got, err, want)
		}
	}
}

func TestCursorReadsMembersInAnyOrder(t *testing.T) {
	cursor := parse(t, `{"a":"a","b":"b","c":"c"}`).Cursor()
	for _, key := range []string{"b", "a", "c", "c", "missing", "a", "missing", "a"} {
		want := key
		if key == "missing" {
			want = ""
		}
		if got := string(cursor.Get(value.NewName(key)).Text()); got != want {
			t.Errorf("%s is %q", key, got)
		}
	}
}

func TestNumbers(t *testing.T) {
	const no = ""
	for _, c := range []struct{ json, integer, number, key string }{
		{`7`, "7", "7", "7"},
		{`7.00`, "7", "7.00", "7"},
		{`0.7e1`, "7", "0.7e1", "7"},
		{`7.5`, no, "7.5", "7.5"},
		{`"7"`, no, "7", "7"},
		{`"\u0037"`, no, "7", "7"},
		{`""`, no, no, ""},
		{`"NaN"`, no, no, "NaN"},
		{`1e999`, no, no, "1e999"},
		{`123456789012345678901234567890`, "123456789012345678901234567890", "123456789012345678901234567890", "123456789012345678901234567890"},
		{`true`, no, no, "true"},
	} {
		v := parse(t, c.json)
		integer, isInteger := v.AppendInteger(nil)
		number, isNumber := v.AppendNumber(nil)
		if string(integer) != c.integer || isInteger != (c.integer != no) || string(number) != c.number || isNumber != (c.number != no) || string(v.AppendKey(nil)) != c.key {
			t.Errorf("%s: integer %q, number %q, key %q", c.json, integer, number, v.AppendKey(nil))
		}
	}
}

func TestRecords(t *testing.T) {
	zeros, doc := value.NewDoc(), value.NewDoc()
	var shape value.Shape
	count, note := shape.Add("itemCount", "item_count", zeros.Int(0)), shape.Add("note", "note", value.Value{})
	record := doc.Record(&shape)
	name := value.NewName("item_count")
	if got := record.Get(name).String(); got != "0" || record.Has(name) {
		t.Errorf("an unset member is %s", got)
	}
	record.Put(note, doc.String("a\"b"))
	record.Put(count, doc.Int(1))
	record.Delete(count)
	record.Put(count, doc.QuotedUint(1<<63))
	if got, want := record.String(), `{"note":"a\"b","itemCount":"9223372036854775808"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAValueMayStandInManyPlaces(t *testing.T) {
	doc := value.NewDoc()
	list, own := doc.List(), doc.Bool(true)
	for _, item := range []value.Value{own, parse(t, `{"a":[1]}`), own, {}} {
		list.Append(item)
	}
	doc.Root = list
	clone := doc.Clone()
	doc.Reset()
	doc.List().Append(doc.Int(5))
	if got, want := clone.Root.String(), `[true,{"a":[1]},true,null]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
