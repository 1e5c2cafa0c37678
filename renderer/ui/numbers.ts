const WITH_COMMAS = new Intl.NumberFormat('en');

/** 10000 is "10,000". */
export const grouped = (count: number): string => WITH_COMMAS.format(count);
