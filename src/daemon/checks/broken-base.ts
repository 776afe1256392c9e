/** No job can go on in the repository, through no fault of any task's. The message says what a person has to mend. */
export class BrokenBase extends Error {}
