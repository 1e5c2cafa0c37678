/** The controller's refusals that have to do with reservations, in the words that users know. */
export const RESERVATION_ERRORS = {
  invalid: 'Requested reservation is invalid',
  access: 'Access denied to requested reservation',
  early: 'Invalid time specified',
  maintenance: 'Job can not start due to maintenance reservation.',
  required: 'Requested nodes are busy',
  inUse: 'Requested reservation is in use',
  notUsable: 'Requested reservation not usable now',
  overlap: 'Requested reservation overlaps with another reservation',
  forNobody: 'Reservation request lacks users, groups or accounts',
  duplicate: 'Duplicate reservation name',
} as const;
