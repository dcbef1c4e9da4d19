/** What a client is told, in the form of OpenAI's errors. */
export class GatewayError extends Error {
  readonly body: object;

  constructor(
    readonly status: number,
    type: string,
    message: string,
    /** llama-server's own error, which is passed on whole. */
    details: object = {},
  ) {
    super(message);
    this.body = { error: { code: status, type, ...details, message } };
  }
}

export const invalidRequest = (message: string, status = 400): GatewayError =>
  new GatewayError(status, "invalid_request_error", message);

export class UpstreamError extends GatewayError {
  constructor(message: string, status = 502, details?: object) {
    super(status, "upstream_error", message, details);
  }
}

/** llama-server could not be reached, or stopped before the end of its answer. */
export class UpstreamLost extends UpstreamError {}

export const isLoading = (error: unknown): boolean => error instanceof GatewayError && error.status === 503;
