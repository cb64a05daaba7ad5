// A long sum is split among groups. Each leaves its part in `partials` and takes a ticket; the one that takes the last
// adds all parts in order. So the result does not depend on timing, and needs no barrier between dispatches.

layout(binding = PARTIALS) coherent buffer Partials { Real partials[]; };
layout(binding = TICKETS) coherent buffer Tickets { uint tickets[]; };

shared bool tookLastTicket;

bool finishesLast(uint tile, uint splits) {
  memoryBarrierBuffer();
  barrier();
  if (gl_LocalInvocationIndex == 0) {
    tookLastTicket = atomicAdd(tickets[tile], 1) == splits - 1;
    if (tookLastTicket) tickets[tile] = 0;
  }
  barrier();
  memoryBarrierBuffer();
  return tookLastTicket;
}
