import { promisify } from 'node:util';
import { ServerFeaturesService } from '@eventstore/db-client/generated/serverfeatures_grpc_pb';
import { SupportedMethod, SupportedMethods } from '@eventstore/db-client/generated/serverfeatures_pb';
import * as shared from '@eventstore/db-client/generated/shared_pb';
import { Status } from '@eventstore/db-client/generated/status_pb';
import { StreamsService } from '@eventstore/db-client/generated/streams_grpc_pb';
import { BatchAppendReq, BatchAppendResp, DeleteReq, DeleteResp } from '@eventstore/db-client/generated/streams_pb';
import * as grpc from '@grpc/grpc-js';
import { createReads, nameOf } from './eventstore-reads';
import { createRecords } from './eventstore-records';

type BatchCall = grpc.ServerDuplexStream<BatchAppendReq, BatchAppendResp>;

const MAX_APPEND_BYTES = 1024 * 1024;
const CALLS_PER_CONNECTION = 100;
const UUID_PATTERN = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

function failure(code: number, name: string, details: { serializeBinary(): Uint8Array }) {
  // A status with an empty `details` field, which saves importing the protobuf runtime for its `Any` type.
  const status = Status.deserializeBinary(Uint8Array.of(0x1a, 0)).setCode(code).setMessage(name);
  status.getDetails()!.pack(details.serializeBinary(), `event_store.client.${name}`);
  return new BatchAppendResp().setError(status);
}

function features(_call: unknown, reply: grpc.sendUnaryData<SupportedMethods>) {
  const methods = ['read', 'delete', 'batchappend'].map((name) =>
    new SupportedMethod().setServiceName('event_store.client.streams.streams').setMethodName(name),
  );
  reply(null, new SupportedMethods().setEventStoreServerVersion('21.10.5').setMethodsList(methods));
}

/** The part of EventStoreDB 21.10 that Tidings uses, in memory, with faults on demand. It proves nothing about speed. */
export async function startEventStoreDouble() {
  const records = createRecords((record) => reads.announce(record));
  const reads = createReads(records);
  const batchCalls = new Set<BatchCall>();
  const faults = { lostReplies: 0, timeouts: 0, frozenPeer: (_peer: string): boolean => false };
  const appends = { calls: 0, requests: 0, peerOfStream: new Map<string, string>() };

  function append(request: BatchAppendReq) {
    const options = request.getOptions();
    if (!options || !request.getIsFinal() || !(options.hasNoStream() || options.hasStreamPosition())) {
      return failure(grpc.status.UNIMPLEMENTED, 'BadRequest', new shared.BadRequest());
    }
    const events = request.getProposedMessagesList().map((message) => ({
      id: message.getId()!.getString().toLowerCase(),
      type: message.getMetadataMap().get('type')!,
      contentType: message.getMetadataMap().get('content-type')!,
      data: message.getData_asU8(),
      metadata: message.getCustomMetadata_asU8(),
    }));
    if (events.some(({ id, type, contentType }) => !UUID_PATTERN.test(id) || !type || !contentType)) {
      return failure(grpc.status.INVALID_ARGUMENT, 'BadRequest', new shared.BadRequest());
    }
    if (events.reduce((bytes, { data }) => bytes + data.length, 0) > MAX_APPEND_BYTES) {
      const details = new shared.MaximumAppendSizeExceeded().setMaxappendsize(MAX_APPEND_BYTES);
      return failure(grpc.status.INVALID_ARGUMENT, 'MaximumAppendSizeExceeded', details);
    }
    const expected = options.hasNoStream() ? -1 : Number(options.getStreamPosition());
    const { ok, revision, position } = records.append(nameOf(options), expected, events);
    if (!ok) {
      const details = new shared.WrongExpectedVersion();
      if (revision >= 0) details.setCurrentStreamRevision(String(revision));
      if (expected >= 0) details.setExpectedStreamPosition(String(expected));
      return failure(grpc.status.ALREADY_EXISTS, 'WrongExpectedVersion', details);
    }
    const success = new BatchAppendResp.Success().setCurrentRevision(String(revision));
    if (position === undefined) success.setNoPosition(new shared.Empty());
    else
      success.setPosition(
        new shared.AllStreamPosition().setCommitPosition(`${position}`).setPreparePosition(`${position}`),
      );
    return new BatchAppendResp().setSuccess(success);
  }

  function batchAppend(call: BatchCall) {
    const peer = call.getPeer();
    appends.calls++;
    batchCalls.add(call);
    call.on('cancelled', () => batchCalls.delete(call));
    call.on('end', () => call.end());
    call.on('data', (request: BatchAppendReq) => {
      appends.requests++;
      if (faults.frozenPeer(peer) || !batchCalls.has(call)) return;
      let reply = append(request);
      appends.peerOfStream.set(nameOf(request.getOptions()!), peer);
      if (faults.lostReplies > 0) return void faults.lostReplies--;
      if (faults.timeouts > 0) {
        faults.timeouts--;
        reply = failure(grpc.status.DEADLINE_EXCEEDED, 'Timeout', new shared.Timeout());
      }
      reply
        .setCorrelationId(request.getCorrelationId())
        .setStreamIdentifier(request.getOptions()!.getStreamIdentifier());
      call.write(reply);
    });
  }

  function softDelete(call: grpc.ServerUnaryCall<DeleteReq, DeleteResp>, reply: grpc.sendUnaryData<DeleteResp>) {
    const stream = nameOf(call.request.getOptions()!);
    if (records.softDelete(stream)) return reply(null, new DeleteResp());
    const metadata = new grpc.Metadata();
    metadata.set('exception', 'wrong-expected-version');
    metadata.set('stream-name', encodeURIComponent(stream));
    metadata.set('expected-version', '-2');
    metadata.set('actual-version', '-1');
    reply({ code: grpc.status.FAILED_PRECONDITION, metadata });
  }

  let server: grpc.Server;
  async function listen(port: number) {
    server = new grpc.Server({
      'grpc.max_concurrent_streams': CALLS_PER_CONNECTION,
      'grpc-node.max_session_memory': 1000,
    });
    server.addService(ServerFeaturesService as any, { getSupportedMethods: features });
    server.addService(
      { ...StreamsService, read: { ...StreamsService.read, responseSerialize: (wire: Buffer) => wire } } as any,
      {
        read: (call: any) => faults.frozenPeer(call.getPeer()) || reads.serve(call),
        batchAppend,
        delete: softDelete,
      },
    );
    const bound = await promisify(server.bindAsync).call(
      server,
      `127.0.0.1:${port}`,
      grpc.ServerCredentials.createInsecure(),
    );
    server.start();
    return bound;
  }
  const port = await listen(0);

  return {
    url: `esdb://127.0.0.1:${port}?tls=false`,
    appends,
    reads: reads.counts,
    ...reads.faults,
    scavenge: records.scavenge,
    /** The next appends are written and never answered. */
    loseNextReplies: (count: number) => void (faults.lostReplies = count),
    /** The next appends are written and answered with the server's write timeout. */
    timeOutNextAppends: (count: number) => void (faults.timeouts = count),
    /** Ignores appends and reads from these clients, as `address:port`, until `thaw`. */
    freeze: (which = (_peer: string) => true) => void (faults.frozenPeer = which),
    thaw: () => void (faults.frozenPeer = () => false),
    breakAppendCalls(which = (_peer: string) => true) {
      for (const call of batchCalls) {
        if (which(call.getPeer()) && batchCalls.delete(call)) call.emit('error', { code: grpc.status.UNAVAILABLE });
      }
    },
    /** Closes the port and every connection. The events are kept for `restart`. */
    async stop() {
      server.forceShutdown();
    },
    async restart() {
      server.forceShutdown();
      await listen(port);
    },
  };
}

export type EventStoreDouble = Awaited<ReturnType<typeof startEventStoreDouble>>;
