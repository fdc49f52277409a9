package shop

import (
	"encoding/json"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

func dial(t *testing.T, name string) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient(start(t, name), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// invoke returns the reply of a method, or its status, as compact JSON.
func invoke(t *testing.T, name string, methodName protoreflect.Name, request string) string {
	t.Helper()
	file, err := compileProto(t.Context(), name+".proto")
	if err != nil {
		t.Fatal(err)
	}
	service := file.Services().Get(0)
	method := service.Methods().ByName(methodName)
	in := dynamicpb.NewMessage(method.Input())
	if err := protojson.Unmarshal([]byte(request), in); err != nil {
		t.Fatal(err)
	}
	var out proto.Message = dynamicpb.NewMessage(method.Output())
	if err := dial(t, name).Invoke(t.Context(), "/"+string(service.FullName())+"/"+string(methodName), in, out); err != nil {
		out = status.Convert(err).Proto()
	}
	compact, err := json.Marshal(json.RawMessage(protojson.Format(out)))
	if err != nil {
		t.Fatal(err)
	}
	return string(compact)
}

func TestGRPCServices(t *testing.T) {
	for _, test := range []struct {
		name, service string
		method        protoreflect.Name
		request       string
		parts         []string
	}{
		{"stock", "inventory", "GetStock", `{"sku":"rope"}`, []string{`{"sku":"rope","remaining":140}`}},
		{"unknown product", "inventory", "GetStock", `{"sku":"oar"}`, []string{`"code":5`, `"PRODUCT_NOT_FOUND"`}},
		{"warehouse down", "inventory", "GetStock", `{"sku":"anchor"}`,
			[]string{`"code":14`, `"retryDelay":"2s"`, `"reason":"STOCK_DOWN","domain":"shop"`}},
		{"customer", "customers", "GetCustomer", `{"id":"c-1"}`,
			[]string{`{"id":"c-1","name":"North Pier Ferries","tier":"TIER_GOLD","joinedAt":"2021-03-08T09:30:00Z"}`}},
		{"unknown customer", "customers", "GetCustomer", `{"id":"c-9"}`, []string{`"code":5`, `"CUSTOMER_NOT_FOUND"`}},
		{"malformed id", "customers", "GetCustomer", `{"id":"1"}`, []string{`"code":3`, `"fieldViolations":[{"field":"id"`}},
		{"batch", "customers", "BatchGetCustomers", `{"ids":["c-9","c-2"]}`,
			[]string{`{"customers":[{"id":"c-2","name":"Slipway Repairs","joinedAt":"2023-06-19T14:05:00Z"}]}`}},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := invoke(t, test.service, test.method, test.request)
			for _, part := range test.parts {
				if !strings.Contains(got, part) {
					t.Errorf("%s lacks %s", got, part)
				}
			}
		})
	}
}

func TestGRPCHealth(t *testing.T) {
	reply, err := grpc_health_v1.NewHealthClient(dial(t, "inventory")).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	if reply.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Errorf("got %v, %v", reply, err)
	}
}

func TestReflectionDescribesEveryServiceThatItLists(t *testing.T) {
	stream, err := grpc_reflection_v1.NewServerReflectionClient(dial(t, "customers")).ServerReflectionInfo(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	ask := func(request *grpc_reflection_v1.ServerReflectionRequest) *grpc_reflection_v1.ServerReflectionResponse {
		if err := stream.Send(request); err != nil {
			t.Fatal(err)
		}
		reply, err := stream.Recv()
		if err != nil {
			t.Fatal(err)
		}
		return reply
	}
	listed := ask(&grpc_reflection_v1.ServerReflectionRequest{
		MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{},
	}).GetListServicesResponse().GetService()
	if len(listed) != 3 {
		t.Errorf("got %v, want customers, health and reflection", listed)
	}
	for _, service := range listed {
		reply := ask(&grpc_reflection_v1.ServerReflectionRequest{
			MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: service.GetName()},
		})
		if reply.GetFileDescriptorResponse() == nil {
			t.Errorf("%s: %v", service.GetName(), reply.GetErrorResponse())
		}
	}
}
