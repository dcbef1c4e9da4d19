title: Report the length from queue_push
variant: meaning
claim: "`queue_push` now returns the new length on success, but src/reader.c takes any non-zero result for a failure and stops after the first byte."
changed:
  path: src/queue.c
  text: |
    #include "queue.h"

    /* Returns 0, or -1 when the queue is full. */
    int queue_push(struct queue *q, unsigned char byte)
    {
        if (q->length == QUEUE_SIZE)
            return -1;
        q->bytes[q->length++] = byte;
        return 0;
    }
  from: |2
    /* Returns 0, or -1 when the queue is full. */
    int queue_push(struct queue *q, unsigned char byte)
    {
        if (q->length == QUEUE_SIZE)
            return -1;
        q->bytes[q->length++] = byte;
        return 0;
  to: |2
    /* Returns the new length, or -1 when the queue is full. */
    int queue_push(struct queue *q, unsigned char byte)
    {
        if (q->length == QUEUE_SIZE)
            return -1;
        q->bytes[q->length++] = byte;
        return q->length;
caller:
  path: src/reader.c
  text: |
    #include "queue.h"

    /* Returns how many bytes were taken. */
    int accept_frame(struct queue *q, const unsigned char *frame, int size)
    {
        int taken;
        for (taken = 0; taken < size; taken++) {
            if (queue_push(q, frame[taken]) != 0)
                break;
        }
        return taken;
    }
  fault: "queue_push(q, frame[taken]) != 0"
  twin:
    from: "frame[taken]) != 0"
    to: "frame[taken]) < 0"
others:
  src/queue.h: |
    #define QUEUE_SIZE 256

    struct queue {
        unsigned char bytes[QUEUE_SIZE];
        int length;
    };

    int queue_push(struct queue *q, unsigned char byte);
